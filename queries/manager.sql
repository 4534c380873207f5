-- What the manager remembers across restarts: operators' orders, and what each bidder confirmed.

-- name: version_1
CREATE TABLE IF NOT EXISTS crosstalk_manager_memory (
  region VARBINARY(32) NOT NULL,
  section VARBINARY(300) NOT NULL,
  entry VARBINARY(300) NOT NULL,
  content BLOB NOT NULL,
  PRIMARY KEY (region, section, entry)
) ENGINE = InnoDB;

-- name: read_memory
SELECT section, entry, content FROM crosstalk_manager_memory WHERE region = ?;

-- name: write_memory
REPLACE INTO crosstalk_manager_memory (region, section, entry, content) VALUES (?, ?, ?, ?);

-- name: sweep_memory
DELETE FROM crosstalk_manager_memory WHERE region = ? AND section = ? AND content = '';
