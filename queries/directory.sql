-- SQLite: the file in which libs/directory keeps what was crawled. Times are epoch milliseconds.

-- name: prepare_to_write
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 67108864;
PRAGMA wal_autocheckpoint = 8192;

-- name: enlarge_cache
PRAGMA cache_size = -16384;

-- name: version
PRAGMA user_version;

-- name: create
CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  kind INTEGER NOT NULL,
  name BLOB NOT NULL,
  outcome INTEGER NOT NULL DEFAULT 0,
  detail BLOB NOT NULL DEFAULT '',
  tried_at INTEGER NOT NULL DEFAULT 0,
  failures INTEGER NOT NULL DEFAULT 0,
  expires_at INTEGER NOT NULL DEFAULT 0,
  url BLOB NOT NULL DEFAULT '',
  downgraded INTEGER NOT NULL DEFAULT 0,
  confirmed_at INTEGER NOT NULL DEFAULT 0,
  etag BLOB NOT NULL DEFAULT '',
  last_modified BLOB NOT NULL DEFAULT '',
  checksum INTEGER NOT NULL DEFAULT 0,
  sequence INTEGER NOT NULL DEFAULT 0,
  has_copy INTEGER NOT NULL DEFAULT 0,
  UNIQUE (kind, name)
);
CREATE INDEX by_expiry ON sources (expires_at);
CREATE INDEX by_sequence ON sources (sequence) WHERE sequence > 0;
-- Apart, so that a fetch which changes nothing rewrites only a short row.
CREATE TABLE copies (
  source INTEGER PRIMARY KEY,
  content BLOB NOT NULL,
  declarations BLOB NOT NULL,
  remainder BLOB NOT NULL
);
-- A row that no copy refers to means nothing, and is written over when its number is used again.
CREATE TABLE accounts (number INTEGER PRIMARY KEY, name BLOB NOT NULL);
CREATE TABLE certifications (number INTEGER PRIMARY KEY, text BLOB NOT NULL);
CREATE TABLE notes (name BLOB PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE progress (sequence INTEGER NOT NULL);
INSERT INTO progress VALUES (0);
PRAGMA user_version = 1;

-- name: progress
SELECT sequence, (SELECT coalesce(max(number) + 1, 0) FROM accounts) FROM progress;

-- name: set_progress
UPDATE progress SET sequence = ?;

-- name: everything
SELECT kind, name, outcome, confirmed_at, has_copy, content, declarations
FROM sources LEFT JOIN copies ON source = id;

-- name: accounts
SELECT number, name FROM accounts;

-- name: put_account
INSERT OR REPLACE INTO accounts VALUES (?, ?);

-- name: certifications
SELECT text FROM certifications ORDER BY number;

-- name: put_certification
INSERT INTO certifications VALUES (?, ?);

-- name: add_source
INSERT OR IGNORE INTO sources (kind, name) VALUES (?, ?);

-- name: id
SELECT id FROM sources WHERE kind = ? AND name = ?;

-- name: put_source
INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?15)
ON CONFLICT (kind, name) DO UPDATE SET
  outcome = ?3, detail = ?4, tried_at = ?5, failures = ?6, expires_at = ?7, url = ?8,
  downgraded = ?9, confirmed_at = ?10, etag = ?11, last_modified = ?12, checksum = ?13,
  sequence = ?14, has_copy = ?15 OR (has_copy AND ?16);

-- name: remove_source
DELETE FROM sources WHERE kind = ? AND name = ?;

-- name: put_copy
INSERT OR REPLACE INTO copies VALUES ((SELECT id FROM sources WHERE kind = ? AND name = ?), ?, ?, ?);

-- name: remove_copy
DELETE FROM copies WHERE source = (SELECT id FROM sources WHERE kind = ? AND name = ?);

-- name: copy
SELECT content, remainder FROM sources JOIN copies ON source = id WHERE kind = ? AND name = ?;

-- name: entry
SELECT * FROM sources WHERE kind = ? AND name = ?;

-- name: due_with
SELECT * FROM sources WHERE expires_at = ? AND id > ? ORDER BY id LIMIT ?;

-- name: due_between
SELECT * FROM sources WHERE expires_at > ? AND expires_at <= ? ORDER BY expires_at, id LIMIT ?;

-- name: next_expiry
SELECT expires_at FROM sources ORDER BY expires_at LIMIT 1;

-- name: changed_after
SELECT * FROM sources WHERE sequence > 0 AND sequence > ? ORDER BY sequence LIMIT ?;

-- name: note
SELECT value FROM notes WHERE name = ?;

-- name: put_note
INSERT OR REPLACE INTO notes VALUES (?, ?);
