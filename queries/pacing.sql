-- Each campaign's pacing, for all regions. The campaign manager has no column for it.

-- name: version_1
CREATE TABLE IF NOT EXISTS crosstalk_pacing (
  id BIGINT NOT NULL PRIMARY KEY COMMENT 'Of the campaign',
  pacing VARCHAR(16) NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4;

-- name: read
SELECT pacing FROM crosstalk_pacing WHERE id = ?;

-- name: write
REPLACE INTO crosstalk_pacing (id, pacing) VALUES (?, ?);

-- name: read_all
SELECT id, pacing FROM crosstalk_pacing;

-- name: delete
DELETE FROM crosstalk_pacing WHERE id = ?;
