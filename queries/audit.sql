-- name: version_1
CREATE TABLE IF NOT EXISTS crosstalk_audit (
  id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  changed_at DATETIME(3) NOT NULL,
  region VARCHAR(32) NOT NULL,
  caller TEXT NOT NULL,
  command VARCHAR(64) NOT NULL,
  subject TEXT NOT NULL,
  old_value LONGTEXT NOT NULL,
  new_value LONGTEXT NOT NULL,
  KEY by_time (changed_at)
) ENGINE = InnoDB CHARACTER SET utf8mb4;

-- name: write
INSERT INTO crosstalk_audit (changed_at, region, caller, command, subject, old_value, new_value)
VALUES (?, ?, ?, ?, ?, ?, ?);
