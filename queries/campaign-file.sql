-- How `crosstalkctl campaigns export` and `apply` read and write the campaign manager's tables.
-- {table} is one of their names, and other names in braces are columns that MySQL has listed.

-- name: columns
SELECT table_name, column_name, column_type, is_nullable
FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position;

-- name: locked_rows
SELECT {columns} FROM {table} FOR UPDATE;

-- name: insert
INSERT INTO {table} ({columns}) VALUES ({marks});

-- name: update
UPDATE {table} SET {assignments} WHERE id = ?;

-- name: delete_links
DELETE FROM {table} WHERE {owner} = ?;

-- One row can serve a banner and a video, and the other keeps it.

-- name: delete_attributes
DELETE FROM exchange_attributes WHERE {owner} = ? AND (banner_id IS NULL OR banner_video_id IS NULL);

-- name: release_attributes
UPDATE exchange_attributes SET {owner} = NULL WHERE {owner} = ?;
