-- How the manager reads the campaign manager's tables. {table} is one of their names. {columns}
-- stands for the columns that the table has, so that optional ones are read where they exist.

-- name: columns
SELECT * FROM {table} LIMIT 0;

-- name: rows
SELECT {columns} FROM {table};

-- name: column
CAST({name} AS CHAR) AS {name};

-- Changes with any row. The `updated_at` columns would miss deletions and edits made in SQL.

-- name: fingerprint
SELECT COUNT(*), SUM(CRC32(CONCAT_WS(',', {columns}))) FROM {table};

-- name: fingerprint_column
QUOTE(CAST({name} AS BINARY));
