-- How the manager reads the campaign manager's tables. {table} is one of their names. {columns}
-- stands for the columns that the table has, so that optional ones are read where they exist.

-- name: columns
SELECT * FROM {table} LIMIT 0;

-- name: rows
SELECT {columns} FROM {table};

-- name: column
CAST({name} AS CHAR) AS {name};

-- Changes with any row. The `updated_at` columns would miss deletions and edits made in SQL.
-- The manager adds them up, since a server that is silent over a long sum counts as lost.

-- name: fingerprint
SELECT CAST(CRC32(CONCAT_WS(',', {columns})) AS CHAR) FROM {table};

-- name: fingerprint_column
QUOTE(CAST({name} AS BINARY));

-- When each table was last written, for what that is worth. A time within the last second is no
-- use, since another write could get the same. MySQL 8 would otherwise keep these times for a day.

-- name: fresh_write_times
SET @crosstalk = 0 /*!80003 , SESSION information_schema_stats_expiry = 0 */;

-- name: write_times
SELECT CAST(table_name AS CHAR), CAST(COALESCE(UNIX_TIMESTAMP(update_time), 0) AS CHAR)
FROM information_schema.tables
WHERE table_schema = DATABASE() AND table_name IN ('{tables}')
  AND COALESCE(UNIX_TIMESTAMP(update_time), 0) < UNIX_TIMESTAMP() - 1;
