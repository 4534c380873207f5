-- The format version of each group of crosstalk_* tables.

-- name: limit_idle_time
-- A daemon that freezes with the lock must not keep all others from starting.
SET @usual_wait_timeout = @@SESSION.wait_timeout, SESSION wait_timeout = 3;

-- name: restore_idle_time
SET SESSION wait_timeout = @usual_wait_timeout;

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
