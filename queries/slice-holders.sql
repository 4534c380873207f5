-- Which regions are alive, so that a dead one does not keep its slices of shared limits.

-- name: version_1
-- When each region last showed that it is alive, by the database's clock.
CREATE TABLE IF NOT EXISTS crosstalk_slice_holders (
  region VARBINARY(32) NOT NULL PRIMARY KEY,
  seen_at DATETIME(3) NOT NULL
) ENGINE = InnoDB;

INSERT IGNORE INTO crosstalk_slice_holders (region, seen_at)
SELECT DISTINCT region, NOW(3) FROM crosstalk_slices;

-- name: check_in
REPLACE INTO crosstalk_slice_holders (region, seen_at) VALUES (?, NOW(3));

-- name: silent_regions
SELECT region FROM crosstalk_slice_holders
WHERE TIMESTAMPDIFF(MICROSECOND, seen_at, NOW(3)) > ? * 1000;
