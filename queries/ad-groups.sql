-- Ad groups' accounts. Their spend is in the ledger's tables, as the kind ad_group.

-- name: version_1
-- As crosstalk_regions, with how far the region's topics are counted, as JSON.
CREATE TABLE IF NOT EXISTS crosstalk_ad_group_regions (
  region VARBINARY(32) NOT NULL PRIMARY KEY,
  epoch BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  bookmarks MEDIUMBLOB
) ENGINE = InnoDB;

-- `state` is JSON: the terms, what is in flight, and what each gate holds.
CREATE TABLE IF NOT EXISTS crosstalk_ad_groups (
  region VARBINARY(32) NOT NULL,
  ad_group BIGINT NOT NULL,
  state MEDIUMBLOB NOT NULL,
  PRIMARY KEY (region, ad_group)
) ENGINE = InnoDB;

-- name: claim
INSERT INTO crosstalk_ad_group_regions (region, epoch, revision) VALUES (?, 1, 0)
ON DUPLICATE KEY UPDATE epoch = epoch + 1;

-- name: lock_region
SELECT epoch, revision, bookmarks FROM crosstalk_ad_group_regions WHERE region = ? FOR UPDATE;

-- name: set_region
UPDATE crosstalk_ad_group_regions SET revision = ?, bookmarks = ? WHERE region = ?;

-- name: groups
SELECT state FROM crosstalk_ad_groups WHERE region = ?;

-- name: set_groups
INSERT INTO crosstalk_ad_groups (region, ad_group, state) VALUES (?, ?, ?)
ON DUPLICATE KEY UPDATE state = VALUES(state);

-- name: spend_since
SELECT campaign, TIMESTAMPDIFF(SECOND, '1970-01-01', starts_at), spend_nanos
FROM crosstalk_spend_hourly WHERE kind = 'ad_group' AND starts_at >= ? AND region = ?;
