-- What `crosstalkctl gaps` reads and writes.

-- name: open
SELECT g.id, g.noticed_at, o.event, g.topic, g.partition_id, g.cause, g.stopped_at, g.resumed_at
FROM crosstalk_open_gaps AS o JOIN crosstalk_gaps AS g ON g.id = o.gap
WHERE o.region = ? ORDER BY g.id;

-- name: accept
DELETE FROM crosstalk_open_gaps WHERE gap = ?;
