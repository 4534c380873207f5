-- What the manager remembers across restarts: operators' orders, and what each bidder confirmed.

-- name: version_1
CREATE TABLE IF NOT EXISTS crosstalk_manager_memory (
  region VARBINARY(32) NOT NULL,
  section VARBINARY(300) NOT NULL,
  entry VARBINARY(300) NOT NULL,
  content BLOB NOT NULL,
  PRIMARY KEY (region, section, entry)
) ENGINE = InnoDB;

-- name: forget_restored_receipts
-- A table that was made after the last take-over has come from a backup, and bidders may hold later
-- versions of campaigns than it knows.
DELETE receipt FROM crosstalk_manager_memory AS receipt
JOIN crosstalk_manager_memory AS noted ON noted.region = receipt.region
WHERE receipt.region = ? AND receipt.section LIKE 'bidder %'
  AND noted.section = 'leader' AND noted.entry = 'since' AND CAST(noted.content AS SIGNED) < (
    SELECT UNIX_TIMESTAMP(create_time) FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_name = 'crosstalk_manager_memory');

-- name: note_take_over
REPLACE INTO crosstalk_manager_memory (region, section, entry, content)
VALUES (?, 'leader', 'since', UNIX_TIMESTAMP());

-- name: read_memory
SELECT section, entry, content FROM crosstalk_manager_memory WHERE region = ?;

-- name: write_memory
REPLACE INTO crosstalk_manager_memory (region, section, entry, content) VALUES (?, ?, ?, ?);

-- name: sweep_memory
DELETE FROM crosstalk_manager_memory WHERE region = ? AND section = ? AND content = '';
