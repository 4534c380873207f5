-- The format version of each group of crosstalk_* tables.

-- name: lock
SELECT GET_LOCK('crosstalk_migration', 4);

-- name: unlock
SELECT RELEASE_LOCK('crosstalk_migration');

-- name: create
CREATE TABLE IF NOT EXISTS crosstalk_versions (
  component VARCHAR(32) CHARACTER SET ascii NOT NULL PRIMARY KEY,
  version INT NOT NULL
) ENGINE = InnoDB;

-- name: read
SELECT version FROM crosstalk_versions WHERE component = ?;

-- name: write
REPLACE INTO crosstalk_versions (component, version) VALUES (?, ?);
