-- Who leads a region. Each new leader raises its role's epoch, and each write checks it.

-- name: version_1
CREATE TABLE IF NOT EXISTS crosstalk_leaders (
  region VARBINARY(32) NOT NULL,
  role VARBINARY(16) NOT NULL,
  epoch BIGINT NOT NULL,
  PRIMARY KEY (region, role)
) ENGINE = InnoDB;

-- name: limit_idle_time
-- A leader that freezes in a transaction must not keep its successor waiting.
-- MySQL would refuse the decimal that LEAST gives.
SET SESSION wait_timeout = CAST(LEAST(@@SESSION.wait_timeout, 3) AS UNSIGNED);

-- name: epoch
SELECT COALESCE(MAX(epoch), 0) FROM crosstalk_leaders WHERE region = ? AND role = ?;

-- name: hold_epoch
SELECT epoch FROM crosstalk_leaders WHERE region = ? AND role = ? LOCK IN SHARE MODE;

-- name: raise_epoch
INSERT INTO crosstalk_leaders (region, role, epoch) VALUES (?, ?, ?)
ON DUPLICATE KEY UPDATE epoch = GREATEST(epoch + 1, VALUES(epoch));

-- name: seat
-- Named locks belong to the whole server, and their names have at most 64 characters.
LEFT(CONCAT('crosstalk_', SHA2(CONCAT_WS('/', DATABASE(), ?, ?), 256)), 64);

-- name: limit_silence
-- The server frees the seat with the connection: at once after a crash, and otherwise after this.
SET SESSION wait_timeout = 2;

-- name: has_seat
SELECT IS_USED_LOCK({seat}) <=> CONNECTION_ID();

-- name: take_seat
SELECT GET_LOCK({seat}, 0);

-- name: leave_seat
SELECT RELEASE_LOCK({seat});
