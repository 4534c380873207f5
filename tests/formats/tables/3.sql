CREATE TABLE `crosstalk_ad_group_regions` (
  `region` varbinary(32) NOT NULL,
  `epoch` bigint(20) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `bookmarks` mediumblob DEFAULT NULL,
  PRIMARY KEY (`region`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_ad_group_regions VALUES ('US',1,4,'[[[[\"ce0YJCmvR1uP7st2MzAcTg\",\"test_724432fd0884-impressions\",0,4],[0,0,0,-1,0,0,0]],[[\"ce0YJCmvR1uP7st2MzAcTg\",\"test_724432fd0884-impressions\",1,4],[0,0,0,-1,0,0,0]]],[]]');
CREATE TABLE `crosstalk_ad_groups` (
  `region` varbinary(32) NOT NULL,
  `ad_group` bigint(20) NOT NULL,
  `state` mediumblob NOT NULL,
  PRIMARY KEY (`region`,`ad_group`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_ad_groups VALUES ('US',101,x'5b5b3130312c312c22436166c3a9222c32353030303030303030302c3230303030303030302c6e756c6c2c6e756c6c5d2c5b5b5d2c6e756c6c2c302e302c302e302c305d2c5b5d5d');
CREATE TABLE `crosstalk_audit` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `changed_at` datetime(3) NOT NULL,
  `region` varchar(32) NOT NULL,
  `caller` text NOT NULL,
  `command` varchar(64) NOT NULL,
  `subject` text NOT NULL,
  `old_value` longtext NOT NULL,
  `new_value` longtext NOT NULL,
  PRIMARY KEY (`id`),
  KEY `by_time` (`changed_at`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_audit VALUES (1,'2027-01-02 14:15:44.394000','US','@127.0.0.1','adjustment','entry invoice-12','null','{\"caller\":\"@127.0.0.1\",\"kind\":\"adjustment\",\"lines\":[{\"adtype\":\"unknown\",\"amount\":1.5,\"campaign\":\"7\",\"clicks\":0,\"creative\":\"\",\"exchange\":\"\",\"hour\":\"2026-03-01T12:00:00Z\",\"pixels\":0,\"wins\":0}],\"note\":\"\",\"reference\":\"invoice-12\"}');
INSERT INTO crosstalk_audit VALUES (2,'2027-01-02 14:15:44.603000','US','127.0.0.1','Delete#','campaign 8','{\"deleted\":false}','{\"deleted\":true}');
INSERT INTO crosstalk_audit VALUES (3,'2027-01-02 14:15:44.667000','US','127.0.0.1','StopBidder#','bidder bidder-1','{\"stopped\":false}','{\"stopped\":true}');
INSERT INTO crosstalk_audit VALUES (4,'2027-01-02 14:15:44.867000','US','@127.0.0.1','PUT /budget','ad group 101','null','{\"id\":1,\"adGroupId\":101,\"adGroupName\":\"Café\",\"actualSpend\":0.0,\"inFlightSpend\":0.0,\"dailyBudget\":25.0,\"itemPrice\":0.2,\"impressionRate\":0.5,\"actionRate\":1,\"expectedRate\":0.5,\"granted\":25.0}');
INSERT INTO crosstalk_audit VALUES (5,'2027-01-02 14:15:44.967000','US','127.0.0.1','SetPacing#','campaign 7','{\"pacing\":\"fast\"}','{\"pacing\":\"even\"}');
CREATE TABLE `crosstalk_bid_positions` (
  `cluster_id` varbinary(255) NOT NULL,
  `topic` varbinary(249) NOT NULL,
  `partition_id` int(11) NOT NULL,
  `event` varbinary(16) NOT NULL,
  `next_offset` bigint(20) NOT NULL,
  `last_record` bigint(20) NOT NULL,
  `latest_time_ms` bigint(20) NOT NULL,
  `window_offset` bigint(20) NOT NULL,
  `window_clock_ms` bigint(20) NOT NULL,
  `window_doubts` int(11) NOT NULL,
  `counted_since_ms` bigint(20) NOT NULL,
  `region` varbinary(32) NOT NULL,
  PRIMARY KEY (`cluster_id`,`topic`,`partition_id`,`event`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_bid_positions VALUES ('ce0YJCmvR1uP7st2MzAcTg','test_724432fd0884-bids',0,'bid',1,1355312713837287099,1798899345043,-1,0,0,1798899345043,'US');
CREATE TABLE `crosstalk_creative_prices` (
  `region` varbinary(32) NOT NULL,
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(64) NOT NULL,
  `ad_type` enum('banner','video','native','unknown') NOT NULL,
  `highest_nanos` bigint(20) NOT NULL,
  PRIMARY KEY (`region`,`campaign`,`creative`,`ad_type`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_creative_prices VALUES ('US','7','70','banner',2000000);
INSERT INTO crosstalk_creative_prices VALUES ('US','8','80','banner',2000000);
CREATE TABLE `crosstalk_entries` (
  `reference` varbinary(600) NOT NULL,
  `kind` enum('adjustment','dead_letter','opening_balance') NOT NULL,
  `booked_at` datetime(3) NOT NULL,
  `caller` text NOT NULL,
  `note` text NOT NULL,
  `region` varbinary(32) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `digest` bigint(20) NOT NULL,
  `magnitude` bigint(20) NOT NULL,
  PRIMARY KEY (`reference`),
  KEY `by_kind` (`kind`,`magnitude`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_entries VALUES ('invoice-12','adjustment','2027-01-02 14:15:44.394000','@127.0.0.1','','US',3,-404489913667888363,1500000000);
CREATE TABLE `crosstalk_entry_lines` (
  `reference` varbinary(600) NOT NULL,
  `line` int(11) NOT NULL,
  `starts_at` datetime NOT NULL,
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(64) NOT NULL,
  `ad_type` enum('banner','video','native','unknown') NOT NULL,
  `exchange` varbinary(64) NOT NULL,
  `spend_nanos` bigint(20) NOT NULL,
  `wins` bigint(20) NOT NULL,
  `pixels` bigint(20) NOT NULL,
  `clicks` bigint(20) NOT NULL,
  PRIMARY KEY (`reference`,`line`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_entry_lines VALUES ('invoice-12',1,'2026-03-01 12:00:00','7','','unknown','',1500000000,0,0,0);
CREATE TABLE `crosstalk_forecast_positions` (
  `region` varbinary(32) NOT NULL,
  `cluster_id` varbinary(255) NOT NULL,
  `topic` varbinary(249) NOT NULL,
  `partition_id` int(11) NOT NULL,
  `next_offset` bigint(20) NOT NULL,
  PRIMARY KEY (`region`,`cluster_id`,`topic`,`partition_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_forecast_positions VALUES ('US','ce0YJCmvR1uP7st2MzAcTg','test_724432fd0884-bids',0,1);
CREATE TABLE `crosstalk_forecasts` (
  `region` varbinary(32) NOT NULL,
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(64) NOT NULL,
  `active_at_ms` bigint(20) NOT NULL,
  `missing_nanos` bigint(20) NOT NULL,
  `knowledge` mediumblob NOT NULL,
  PRIMARY KEY (`region`,`campaign`,`creative`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_forecasts VALUES ('US','7','70',1798899345043,0,x'98a5021b000001a2d6c1a6931b000001a2d6c1a693fa3f800000fa00000000fa00000000fa000000001b000001a2d6c1a9ab1b000001a2d6c1a9abfa00000000fb3f747ae147ae147bfa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa0000000000fa3f800000fa00000000fa3f800000fa00000000fa00000000fa00000000f4000000000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fb3f747ae147ae147bfa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa00000000fa000000001a001e84801b000001a2d6c1a9a91b000001a2d6c1a9a91b000001a2d6c1a6931b000001a2d6c1a693001b000001a2d6c1ad34000000');
CREATE TABLE `crosstalk_gaps` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `noticed_at` datetime NOT NULL DEFAULT current_timestamp(),
  `region` varbinary(32) NOT NULL,
  `cluster_id` varbinary(255) NOT NULL,
  `topic` varbinary(249) NOT NULL,
  `partition_id` int(11) NOT NULL,
  `cause` enum('expired','rewritten') NOT NULL,
  `stopped_at` bigint(20) NOT NULL,
  `resumed_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `crosstalk_leaders` (
  `region` varbinary(32) NOT NULL,
  `role` varbinary(16) NOT NULL,
  `epoch` bigint(20) NOT NULL,
  PRIMARY KEY (`region`,`role`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_leaders VALUES ('US','controller',1);
INSERT INTO crosstalk_leaders VALUES ('US','manager',1);
CREATE TABLE `crosstalk_manager_memory` (
  `region` varbinary(32) NOT NULL,
  `section` varbinary(300) NOT NULL,
  `entry` varbinary(300) NOT NULL,
  `content` blob NOT NULL,
  PRIMARY KEY (`region`,`section`,`entry`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_manager_memory VALUES ('US','bidder bidder-1','campaign 7','561c7c42c67db6ae 0');
INSERT INTO crosstalk_manager_memory VALUES ('US','bidder bidder-1','origin','d87a46b4-8861-4e59-8852-fcebe481d46d');
INSERT INTO crosstalk_manager_memory VALUES ('US','deleted','8','yes');
INSERT INTO crosstalk_manager_memory VALUES ('US','stops','bidder-1','stopped');
CREATE TABLE `crosstalk_open_gaps` (
  `gap` bigint(20) NOT NULL,
  `region` varbinary(32) NOT NULL,
  `event` varbinary(16) NOT NULL,
  PRIMARY KEY (`gap`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `crosstalk_pacing` (
  `id` bigint(20) NOT NULL COMMENT 'Of the campaign',
  `pacing` varchar(16) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_pacing VALUES (7,'even');
CREATE TABLE `crosstalk_positions` (
  `cluster_id` varbinary(255) NOT NULL,
  `topic` varbinary(249) NOT NULL,
  `partition_id` int(11) NOT NULL,
  `event` enum('win','pixel','click') NOT NULL DEFAULT 'win',
  `next_offset` bigint(20) NOT NULL,
  `last_record` bigint(20) NOT NULL,
  `latest_time_ms` bigint(20) NOT NULL,
  `window_offset` bigint(20) NOT NULL,
  `window_clock_ms` bigint(20) NOT NULL,
  `window_doubts` int(11) NOT NULL,
  `counted_since_ms` bigint(20) NOT NULL,
  `region` varbinary(32) NOT NULL,
  PRIMARY KEY (`cluster_id`,`topic`,`partition_id`,`event`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_positions VALUES ('ce0YJCmvR1uP7st2MzAcTg','test_724432fd0884-clicks',0,'click',1,-4421018938724609415,1798899343980,0,1772366400000,0,1798899343980,'US');
INSERT INTO crosstalk_positions VALUES ('ce0YJCmvR1uP7st2MzAcTg','test_724432fd0884-pixels',0,'pixel',0,0,0,-1,0,0,0,'US');
INSERT INTO crosstalk_positions VALUES ('ce0YJCmvR1uP7st2MzAcTg','test_724432fd0884-wins',0,'win',3,9117363175532029951,1772366400000,0,1772366400000,0,1772366400000,'US');
CREATE TABLE `crosstalk_regions` (
  `region` varbinary(32) NOT NULL,
  `epoch` bigint(20) NOT NULL,
  `revision` bigint(20) NOT NULL,
  PRIMARY KEY (`region`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_regions VALUES ('US',1,6);
CREATE TABLE `crosstalk_slice_holders` (
  `region` varbinary(32) NOT NULL,
  `seen_at` datetime(3) NOT NULL,
  PRIMARY KEY (`region`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_slice_holders VALUES ('US','2027-01-02 14:15:42.207000');
CREATE TABLE `crosstalk_slice_revision` (
  `id` tinyint(4) NOT NULL,
  `revision` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_slice_revision VALUES (1,1);
CREATE TABLE `crosstalk_slices` (
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(80) NOT NULL,
  `span` tinyint(4) NOT NULL,
  `region` varbinary(32) NOT NULL,
  `period_ms` bigint(20) NOT NULL,
  `up_to_nanos` bigint(20) NOT NULL,
  `billed_nanos` bigint(20) NOT NULL,
  `revision` bigint(20) NOT NULL,
  PRIMARY KEY (`campaign`,`creative`,`span`,`region`),
  KEY `by_revision` (`revision`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_slices VALUES ('7','',0,'US',0,50003875000,7750000,1);
CREATE TABLE `crosstalk_spend_by_exchange` (
  `kind` enum('campaign','ad_group') NOT NULL,
  `starts_at` datetime NOT NULL,
  `exchange` varbinary(64) NOT NULL,
  `region` varbinary(32) NOT NULL,
  `spend_nanos` bigint(20) NOT NULL DEFAULT 0,
  `wins` bigint(20) NOT NULL DEFAULT 0,
  `estimated_nanos` bigint(20) NOT NULL DEFAULT 0,
  `estimated_wins` bigint(20) NOT NULL DEFAULT 0,
  `adjusted_nanos` bigint(20) NOT NULL DEFAULT 0,
  `bids` bigint(20) NOT NULL DEFAULT 0,
  `pixels` bigint(20) NOT NULL DEFAULT 0,
  `clicks` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`kind`,`starts_at`,`exchange`,`region`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_spend_by_exchange VALUES ('campaign','2026-03-01 12:00:00','','US',1500000000,0,0,0,1500000000,0,0,0);
INSERT INTO crosstalk_spend_by_exchange VALUES ('campaign','2026-03-01 12:00:00','nexage','US',7750000,3,4000000,1,0,0,0,1);
INSERT INTO crosstalk_spend_by_exchange VALUES ('campaign','2027-01-02 14:00:00','nexage','US',0,0,0,0,0,1,0,0);
CREATE TABLE `crosstalk_spend_daily` (
  `kind` enum('campaign','ad_group') NOT NULL,
  `starts_at` datetime NOT NULL,
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(64) NOT NULL,
  `ad_type` enum('banner','video','native','unknown') NOT NULL,
  `exchange` varbinary(64) NOT NULL,
  `region` varbinary(32) NOT NULL,
  `spend_nanos` bigint(20) NOT NULL DEFAULT 0,
  `wins` bigint(20) NOT NULL DEFAULT 0,
  `estimated_nanos` bigint(20) NOT NULL DEFAULT 0,
  `estimated_wins` bigint(20) NOT NULL DEFAULT 0,
  `adjusted_nanos` bigint(20) NOT NULL DEFAULT 0,
  `bids` bigint(20) NOT NULL DEFAULT 0,
  `pixels` bigint(20) NOT NULL DEFAULT 0,
  `clicks` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`kind`,`starts_at`,`campaign`,`creative`,`ad_type`,`exchange`,`region`),
  KEY `by_campaign` (`kind`,`campaign`,`starts_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_spend_daily VALUES ('campaign','2026-03-01 00:00:00','7','','unknown','','US',1500000000,0,0,0,1500000000,0,0,0);
INSERT INTO crosstalk_spend_daily VALUES ('campaign','2026-03-01 00:00:00','7','70','banner','nexage','US',7750000,3,4000000,1,0,0,0,1);
INSERT INTO crosstalk_spend_daily VALUES ('campaign','2027-01-02 00:00:00','7','70','banner','nexage','US',0,0,0,0,0,1,0,0);
CREATE TABLE `crosstalk_spend_hourly` (
  `kind` enum('campaign','ad_group') NOT NULL,
  `starts_at` datetime NOT NULL,
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(64) NOT NULL,
  `ad_type` enum('banner','video','native','unknown') NOT NULL,
  `exchange` varbinary(64) NOT NULL,
  `region` varbinary(32) NOT NULL,
  `spend_nanos` bigint(20) NOT NULL DEFAULT 0,
  `wins` bigint(20) NOT NULL DEFAULT 0,
  `estimated_nanos` bigint(20) NOT NULL DEFAULT 0,
  `estimated_wins` bigint(20) NOT NULL DEFAULT 0,
  `adjusted_nanos` bigint(20) NOT NULL DEFAULT 0,
  `bids` bigint(20) NOT NULL DEFAULT 0,
  `pixels` bigint(20) NOT NULL DEFAULT 0,
  `clicks` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`kind`,`starts_at`,`campaign`,`creative`,`ad_type`,`exchange`,`region`),
  KEY `by_campaign` (`kind`,`campaign`,`starts_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_spend_hourly VALUES ('campaign','2026-03-01 12:00:00','7','','unknown','','US',1500000000,0,0,0,1500000000,0,0,0);
INSERT INTO crosstalk_spend_hourly VALUES ('campaign','2026-03-01 12:00:00','7','70','banner','nexage','US',7750000,3,4000000,1,0,0,0,1);
INSERT INTO crosstalk_spend_hourly VALUES ('campaign','2027-01-02 14:00:00','7','70','banner','nexage','US',0,0,0,0,0,1,0,0);
CREATE TABLE `crosstalk_spend_monthly` (
  `kind` enum('campaign','ad_group') NOT NULL,
  `starts_at` datetime NOT NULL,
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(64) NOT NULL,
  `ad_type` enum('banner','video','native','unknown') NOT NULL,
  `exchange` varbinary(64) NOT NULL,
  `region` varbinary(32) NOT NULL,
  `spend_nanos` bigint(20) NOT NULL DEFAULT 0,
  `wins` bigint(20) NOT NULL DEFAULT 0,
  `estimated_nanos` bigint(20) NOT NULL DEFAULT 0,
  `estimated_wins` bigint(20) NOT NULL DEFAULT 0,
  `adjusted_nanos` bigint(20) NOT NULL DEFAULT 0,
  `bids` bigint(20) NOT NULL DEFAULT 0,
  `pixels` bigint(20) NOT NULL DEFAULT 0,
  `clicks` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`kind`,`starts_at`,`campaign`,`creative`,`ad_type`,`exchange`,`region`),
  KEY `by_campaign` (`kind`,`campaign`,`starts_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_spend_monthly VALUES ('campaign','2026-03-01 00:00:00','7','','unknown','','US',1500000000,0,0,0,1500000000,0,0,0);
INSERT INTO crosstalk_spend_monthly VALUES ('campaign','2026-03-01 00:00:00','7','70','banner','nexage','US',7750000,3,4000000,1,0,0,0,1);
INSERT INTO crosstalk_spend_monthly VALUES ('campaign','2027-01-01 00:00:00','7','70','banner','nexage','US',0,0,0,0,0,1,0,0);
CREATE TABLE `crosstalk_spend_total` (
  `kind` enum('campaign','ad_group') NOT NULL,
  `campaign` varbinary(64) NOT NULL,
  `creative` varbinary(64) NOT NULL,
  `ad_type` enum('banner','video','native','unknown') NOT NULL,
  `region` varbinary(32) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `spend_nanos` bigint(20) NOT NULL DEFAULT 0,
  `wins` bigint(20) NOT NULL DEFAULT 0,
  `estimated_nanos` bigint(20) NOT NULL DEFAULT 0,
  `estimated_wins` bigint(20) NOT NULL DEFAULT 0,
  `adjusted_nanos` bigint(20) NOT NULL DEFAULT 0,
  `bids` bigint(20) NOT NULL DEFAULT 0,
  `pixels` bigint(20) NOT NULL DEFAULT 0,
  `clicks` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`kind`,`campaign`,`creative`,`ad_type`,`region`),
  KEY `by_revision` (`region`,`revision`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_spend_total VALUES ('campaign','7','','unknown','US',3,1500000000,0,0,0,1500000000,0,0,0);
INSERT INTO crosstalk_spend_total VALUES ('campaign','7','70','banner','US',6,7750000,3,4000000,1,0,1,0,1);
CREATE TABLE `crosstalk_versions` (
  `component` varchar(32) CHARACTER SET ascii COLLATE ascii_general_ci NOT NULL,
  `version` int(11) NOT NULL,
  PRIMARY KEY (`component`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO crosstalk_versions VALUES ('ad-groups',1);
INSERT INTO crosstalk_versions VALUES ('audit',1);
INSERT INTO crosstalk_versions VALUES ('leaders',1);
INSERT INTO crosstalk_versions VALUES ('ledger',3);
INSERT INTO crosstalk_versions VALUES ('manager',1);
INSERT INTO crosstalk_versions VALUES ('notebook',1);
INSERT INTO crosstalk_versions VALUES ('pacing',1);
INSERT INTO crosstalk_versions VALUES ('slice-holders',1);
