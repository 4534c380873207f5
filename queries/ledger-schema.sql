-- The ledger's tables, one step for each format version. Money is in billionths of a currency
-- unit, times are UTC, and ids are bytes, because outsiders choose them.

-- name: version_1
-- A controller raises its region's epoch when it takes over, and the revision with each commit.
CREATE TABLE IF NOT EXISTS crosstalk_regions (
  region VARBINARY(32) NOT NULL PRIMARY KEY,
  epoch BIGINT NOT NULL,
  revision BIGINT NOT NULL
) ENGINE = InnoDB;

-- How far each partition is counted. It moves in the same transaction as the sums. `region` is
-- the last to move it, and no part of the key, so that a renamed region counts nothing twice.
CREATE TABLE IF NOT EXISTS crosstalk_positions (
  cluster_id VARBINARY(255) NOT NULL,
  topic VARBINARY(249) NOT NULL,
  partition_id INT NOT NULL,
  event ENUM('win', 'pixel', 'click') NOT NULL DEFAULT 'win',
  next_offset BIGINT NOT NULL,
  last_record BIGINT NOT NULL,
  latest_time_ms BIGINT NOT NULL,
  window_offset BIGINT NOT NULL,
  window_clock_ms BIGINT NOT NULL,
  window_doubts INT NOT NULL,
  counted_since_ms BIGINT NOT NULL,
  region VARBINARY(32) NOT NULL,
  PRIMARY KEY (cluster_id, topic, partition_id, event)
) ENGINE = InnoDB;

-- Where counting could not go on from one offset to the next, so that spend may be missing.
CREATE TABLE IF NOT EXISTS crosstalk_gaps (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  noticed_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  region VARBINARY(32) NOT NULL,
  cluster_id VARBINARY(255) NOT NULL,
  topic VARBINARY(249) NOT NULL,
  partition_id INT NOT NULL,
  cause ENUM('expired', 'rewritten') NOT NULL,
  stopped_at BIGINT NOT NULL,
  resumed_at BIGINT NOT NULL
) ENGINE = InnoDB;

-- What one impression is charged when neither its price nor its bid can be read.
CREATE TABLE IF NOT EXISTS crosstalk_creative_prices (
  region VARBINARY(32) NOT NULL,
  campaign VARBINARY(64) NOT NULL,
  creative VARBINARY(64) NOT NULL,
  ad_type ENUM('banner', 'video', 'native', 'unknown') NOT NULL,
  highest_nanos BIGINT NOT NULL,
  PRIMARY KEY (region, campaign, creative, ad_type)
) ENGINE = InnoDB;

-- What was booked by hand or by an import. Its lines are part of the sums below, as adjusted_nanos.
CREATE TABLE IF NOT EXISTS crosstalk_entries (
  reference VARBINARY(600) NOT NULL PRIMARY KEY,
  kind ENUM('adjustment', 'dead_letter', 'opening_balance') NOT NULL,
  booked_at DATETIME(3) NOT NULL,
  caller TEXT NOT NULL,
  note TEXT NOT NULL,
  region VARBINARY(32) NOT NULL,
  revision BIGINT NOT NULL,
  digest BIGINT NOT NULL,
  magnitude BIGINT NOT NULL,
  KEY by_kind (kind, magnitude)
) ENGINE = InnoDB CHARACTER SET utf8mb4;

CREATE TABLE IF NOT EXISTS crosstalk_entry_lines (
  reference VARBINARY(600) NOT NULL,
  line INT NOT NULL,
  starts_at DATETIME NOT NULL,
  campaign VARBINARY(64) NOT NULL,
  creative VARBINARY(64) NOT NULL,
  ad_type ENUM('banner', 'video', 'native', 'unknown') NOT NULL,
  exchange VARBINARY(64) NOT NULL,
  spend_nanos BIGINT NOT NULL,
  wins BIGINT NOT NULL,
  pixels BIGINT NOT NULL,
  clicks BIGINT NOT NULL,
  PRIMARY KEY (reference, line)
) ENGINE = InnoDB;

-- Time comes first in the key, so that writes stay at the end and a period is one range.
-- spend_nanos is all of the spend: estimated_nanos and adjusted_nanos say how much of it is which.
CREATE TABLE IF NOT EXISTS crosstalk_spend_hourly (
  kind ENUM('campaign', 'ad_group') NOT NULL,
  starts_at DATETIME NOT NULL,
  campaign VARBINARY(64) NOT NULL,
  creative VARBINARY(64) NOT NULL,
  ad_type ENUM('banner', 'video', 'native', 'unknown') NOT NULL,
  exchange VARBINARY(64) NOT NULL,
  region VARBINARY(32) NOT NULL,
  spend_nanos BIGINT NOT NULL DEFAULT 0,
  wins BIGINT NOT NULL DEFAULT 0,
  estimated_nanos BIGINT NOT NULL DEFAULT 0,
  estimated_wins BIGINT NOT NULL DEFAULT 0,
  adjusted_nanos BIGINT NOT NULL DEFAULT 0,
  bids BIGINT NOT NULL DEFAULT 0,
  pixels BIGINT NOT NULL DEFAULT 0,
  clicks BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (kind, starts_at, campaign, creative, ad_type, exchange, region),
  KEY by_campaign (kind, campaign, starts_at)
) ENGINE = InnoDB;

-- The rest are roll-ups of that table, written in the same transaction.
CREATE TABLE IF NOT EXISTS crosstalk_spend_daily LIKE crosstalk_spend_hourly;

CREATE TABLE IF NOT EXISTS crosstalk_spend_monthly LIKE crosstalk_spend_hourly;

CREATE TABLE IF NOT EXISTS crosstalk_spend_by_exchange (
  kind ENUM('campaign', 'ad_group') NOT NULL,
  starts_at DATETIME NOT NULL,
  exchange VARBINARY(64) NOT NULL,
  region VARBINARY(32) NOT NULL,
  spend_nanos BIGINT NOT NULL DEFAULT 0,
  wins BIGINT NOT NULL DEFAULT 0,
  estimated_nanos BIGINT NOT NULL DEFAULT 0,
  estimated_wins BIGINT NOT NULL DEFAULT 0,
  adjusted_nanos BIGINT NOT NULL DEFAULT 0,
  bids BIGINT NOT NULL DEFAULT 0,
  pixels BIGINT NOT NULL DEFAULT 0,
  clicks BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (kind, starts_at, exchange, region)
) ENGINE = InnoDB;

-- `revision` is the region's when the row last changed, so that others read only what is new.
CREATE TABLE IF NOT EXISTS crosstalk_spend_total (
  kind ENUM('campaign', 'ad_group') NOT NULL,
  campaign VARBINARY(64) NOT NULL,
  creative VARBINARY(64) NOT NULL,
  ad_type ENUM('banner', 'video', 'native', 'unknown') NOT NULL,
  region VARBINARY(32) NOT NULL,
  revision BIGINT NOT NULL,
  spend_nanos BIGINT NOT NULL DEFAULT 0,
  wins BIGINT NOT NULL DEFAULT 0,
  estimated_nanos BIGINT NOT NULL DEFAULT 0,
  estimated_wins BIGINT NOT NULL DEFAULT 0,
  adjusted_nanos BIGINT NOT NULL DEFAULT 0,
  bids BIGINT NOT NULL DEFAULT 0,
  pixels BIGINT NOT NULL DEFAULT 0,
  clicks BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (kind, campaign, creative, ad_type, region),
  KEY by_revision (region, revision)
) ENGINE = InnoDB;

-- name: version_2
-- The columns of crosstalk_positions, whose ENUM could only grow with the right to ALTER.
CREATE TABLE IF NOT EXISTS crosstalk_bid_positions (
  cluster_id VARBINARY(255) NOT NULL,
  topic VARBINARY(249) NOT NULL,
  partition_id INT NOT NULL,
  event VARBINARY(16) NOT NULL,
  next_offset BIGINT NOT NULL,
  last_record BIGINT NOT NULL,
  latest_time_ms BIGINT NOT NULL,
  window_offset BIGINT NOT NULL,
  window_clock_ms BIGINT NOT NULL,
  window_doubts INT NOT NULL,
  counted_since_ms BIGINT NOT NULL,
  region VARBINARY(32) NOT NULL,
  PRIMARY KEY (cluster_id, topic, partition_id, event)
) ENGINE = InnoDB;

-- name: version_3
-- The gaps that no operator has accepted yet. What their `event` pays for does not run meanwhile.
CREATE TABLE IF NOT EXISTS crosstalk_open_gaps (
  gap BIGINT NOT NULL PRIMARY KEY,
  region VARBINARY(32) NOT NULL,
  event VARBINARY(16) NOT NULL
) ENGINE = InnoDB;
