-- What `crosstalkctl doctor` asks MySQL. Preparing a statement checks the right to run it, and
-- runs nothing.

-- name: server
SELECT VERSION(), CAST(@@read_only AS CHAR), CURRENT_USER(), DATABASE();

-- name: own_tables
SELECT table_name, MIN(column_name) FROM information_schema.columns
WHERE table_schema = DATABASE() AND table_name LIKE 'crosstalk\_%' GROUP BY table_name;

-- name: SELECT
PREPARE trial FROM 'SELECT * FROM `{table}`';

-- name: INSERT
PREPARE trial FROM 'INSERT INTO `{table}` (`{column}`) VALUES (?)';

-- name: UPDATE
PREPARE trial FROM 'UPDATE `{table}` SET `{column}` = ?';

-- name: DELETE
PREPARE trial FROM 'DELETE FROM `{table}`';

-- name: CREATE
PREPARE trial FROM 'CREATE TABLE IF NOT EXISTS `{table}` (id INT)';
