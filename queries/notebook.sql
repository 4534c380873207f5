-- What budget-controller has learnt, how far it has read the bids, and each region's slices of the
-- limits that regions share. Money is in billionths, and times are milliseconds since 1970.

-- name: version_1
-- `knowledge` is CBOR, whose layout belongs to this format version.
CREATE TABLE IF NOT EXISTS crosstalk_forecasts (
  region VARBINARY(32) NOT NULL,
  campaign VARBINARY(64) NOT NULL,
  creative VARBINARY(64) NOT NULL,
  active_at_ms BIGINT NOT NULL,
  missing_nanos BIGINT NOT NULL,
  knowledge MEDIUMBLOB NOT NULL,
  PRIMARY KEY (region, campaign, creative)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS crosstalk_forecast_positions (
  region VARBINARY(32) NOT NULL,
  cluster_id VARBINARY(255) NOT NULL,
  topic VARBINARY(249) NOT NULL,
  partition_id INT NOT NULL,
  next_offset BIGINT NOT NULL,
  PRIMARY KEY (region, cluster_id, topic, partition_id)
) ENGINE = InnoDB;

-- `span` is 0 for a total, 1 for a day and 2 for an hour.
CREATE TABLE IF NOT EXISTS crosstalk_slices (
  campaign VARBINARY(64) NOT NULL,
  creative VARBINARY(80) NOT NULL,
  span TINYINT NOT NULL,
  region VARBINARY(32) NOT NULL,
  period_ms BIGINT NOT NULL,
  up_to_nanos BIGINT NOT NULL,
  billed_nanos BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  PRIMARY KEY (campaign, creative, span, region),
  KEY by_revision (revision)
) ENGINE = InnoDB;

-- Its one row rises with each change of slices, so that none is made on an old reading.
CREATE TABLE IF NOT EXISTS crosstalk_slice_revision (
  id TINYINT NOT NULL PRIMARY KEY,
  revision BIGINT NOT NULL
) ENGINE = InnoDB;

INSERT IGNORE INTO crosstalk_slice_revision (id, revision) VALUES (1, 0);

-- name: forget_forecasts
-- Also those older than their table, which have come from a backup: the bids that are read again
-- since then would pass for lost notices.
DELETE FROM crosstalk_forecasts
WHERE region = ? AND missing_nanos = 0 AND (active_at_ms < ? OR active_at_ms < 1000 * (
  SELECT UNIX_TIMESTAMP(create_time) FROM information_schema.tables
  WHERE table_schema = DATABASE() AND table_name = 'crosstalk_forecasts'));

-- name: read_forecasts
SELECT campaign, creative, knowledge FROM crosstalk_forecasts WHERE region = ?;

-- name: write_forecasts
REPLACE INTO crosstalk_forecasts (region, campaign, creative, active_at_ms, missing_nanos, knowledge)
VALUES (?, ?, ?, ?, ?, ?);

-- name: read_positions
SELECT cluster_id, topic, partition_id, next_offset FROM crosstalk_forecast_positions
WHERE region = ?;

-- name: write_positions
REPLACE INTO crosstalk_forecast_positions (region, cluster_id, topic, partition_id, next_offset)
VALUES (?, ?, ?, ?, ?);

-- name: read_revision
SELECT revision FROM crosstalk_slice_revision;

-- name: raise_revision
UPDATE crosstalk_slice_revision SET revision = revision + 1 WHERE revision = ?;

-- name: read_slices
SELECT campaign, creative, span, region, period_ms, up_to_nanos, billed_nanos
FROM crosstalk_slices WHERE revision > ?;

-- name: write_slices
REPLACE INTO crosstalk_slices
  (campaign, creative, span, region, period_ms, up_to_nanos, billed_nanos, revision)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: lock_revision
SELECT revision FROM crosstalk_slice_revision FOR UPDATE;

-- name: free_slices
UPDATE crosstalk_slices SET up_to_nanos = billed_nanos, revision = ?
WHERE region = ? AND up_to_nanos > billed_nanos;
