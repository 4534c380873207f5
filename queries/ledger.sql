-- What budget-controller reads and writes. A name in braces is one of our own tables or clauses.

-- name: claim
INSERT INTO crosstalk_regions (region, epoch, revision) VALUES (?, 1, 0)
ON DUPLICATE KEY UPDATE epoch = epoch + 1;

-- name: lock_region
SELECT epoch, revision FROM crosstalk_regions WHERE region = ? FOR UPDATE;

-- name: set_revision
UPDATE crosstalk_regions SET revision = ? WHERE region = ?;

-- name: regions
SELECT region, epoch, revision FROM crosstalk_regions;

-- name: positions
SELECT cluster_id, topic, partition_id, next_offset, last_record, latest_time_ms, window_offset,
  window_clock_ms, window_doubts, counted_since_ms, event
FROM (SELECT * FROM crosstalk_positions UNION ALL SELECT * FROM crosstalk_bid_positions) AS p;

-- name: first_position
INSERT IGNORE INTO {table} (next_offset, last_record, latest_time_ms, window_offset,
  window_clock_ms, window_doubts, counted_since_ms, region, cluster_id, topic, partition_id, event)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: move_position
UPDATE {table}
SET next_offset = ?, last_record = ?, latest_time_ms = ?, window_offset = ?, window_clock_ms = ?,
  window_doubts = ?, counted_since_ms = ?, region = ?
WHERE cluster_id = ? AND topic = ? AND partition_id = ? AND event = ?
  AND next_offset = ? AND last_record = ?;

-- name: mark
SAVEPOINT before_moves;

-- name: return_to_mark
ROLLBACK TO SAVEPOINT before_moves;

-- name: own_partitions
SELECT cluster_id, topic, partition_id, event
FROM (SELECT * FROM crosstalk_positions UNION ALL SELECT * FROM crosstalk_bid_positions) AS p
WHERE region = ?;

-- name: add_gap
INSERT INTO crosstalk_gaps (region, cluster_id, topic, partition_id, cause, stopped_at, resumed_at)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: open_gap
INSERT INTO crosstalk_open_gaps (gap, region, event) VALUES (LAST_INSERT_ID(), ?, ?);

-- name: any_open_gap
SELECT 1 FROM crosstalk_open_gaps WHERE region = ? AND event = ? LIMIT 1;

-- name: prices
SELECT campaign, creative, ad_type, highest_nanos FROM crosstalk_creative_prices WHERE region = ?;

-- name: set_prices
INSERT INTO crosstalk_creative_prices (region, campaign, creative, ad_type, highest_nanos)
VALUES (?, ?, ?, ?, ?)
ON DUPLICATE KEY UPDATE highest_nanos = VALUES(highest_nanos);

-- name: add_tally
spend_nanos = spend_nanos + VALUES(spend_nanos), wins = wins + VALUES(wins),
estimated_nanos = estimated_nanos + VALUES(estimated_nanos),
estimated_wins = estimated_wins + VALUES(estimated_wins),
adjusted_nanos = adjusted_nanos + VALUES(adjusted_nanos),
pixels = pixels + VALUES(pixels), clicks = clicks + VALUES(clicks), bids = bids + VALUES(bids);

-- name: add_to_periods
INSERT INTO {table} (starts_at, campaign, creative, ad_type, exchange, region, spend_nanos, wins,
  estimated_nanos, estimated_wins, adjusted_nanos, pixels, clicks, bids, kind)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON DUPLICATE KEY UPDATE {add_tally};

-- name: add_to_exchanges
INSERT INTO {table} (starts_at, exchange, region, spend_nanos, wins, estimated_nanos,
  estimated_wins, adjusted_nanos, pixels, clicks, bids, kind)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON DUPLICATE KEY UPDATE {add_tally};

-- name: add_to_totals
INSERT INTO {table} (campaign, creative, ad_type, revision, region, spend_nanos, wins,
  estimated_nanos, estimated_wins, adjusted_nanos, pixels, clicks, bids, kind)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON DUPLICATE KEY UPDATE revision = VALUES(revision), {add_tally};

-- name: magnitude
SELECT COALESCE(SUM(magnitude), 0) FROM crosstalk_entries;

-- name: add_entry
INSERT IGNORE INTO crosstalk_entries (reference, kind, booked_at, caller, note, region, revision,
  digest, magnitude)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_entry_lines
INSERT INTO crosstalk_entry_lines (reference, line, starts_at, campaign, creative, ad_type,
  exchange, spend_nanos, wins, pixels, clicks)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: entry
-- With a lock, so that it sees what another region has just committed.
SELECT digest, region, revision FROM crosstalk_entries WHERE reference = ? LOCK IN SHARE MODE;

-- name: changed_campaigns
SELECT DISTINCT campaign FROM crosstalk_spend_total
WHERE region = ? AND revision > ? AND kind = 'campaign';

-- name: totals
SELECT s.campaign, s.creative, s.ad_type, s.spend_nanos
FROM ({changed_campaigns}) AS changed
STRAIGHT_JOIN {table} AS s ON s.kind = 'campaign' AND s.campaign = changed.campaign
WHERE s.region = ?;

-- name: period
-- One exact period, because a join cannot use a range of them, and would walk all of history.
SELECT s.campaign, s.creative, s.ad_type, SUM(s.spend_nanos)
FROM ({changed_campaigns}) AS changed
STRAIGHT_JOIN {table} AS s ON s.kind = 'campaign' AND s.campaign = changed.campaign
WHERE s.region = ? AND s.starts_at = ?
GROUP BY s.campaign, s.creative, s.ad_type;

-- name: hours_since
SELECT DISTINCT TIMESTAMPDIFF(SECOND, '1970-01-01', starts_at) FROM crosstalk_spend_by_exchange
WHERE kind = 'campaign' AND starts_at >= ? AND region = ?;
