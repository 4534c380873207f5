-- What an import of opening balances reads from the ledger. A NULL region means all of them.

-- name: has_entry
SELECT 1 FROM crosstalk_entries WHERE reference = ?;

-- name: is_older
SELECT 1 FROM crosstalk_entries WHERE reference = ? AND booked_at < ?;

-- name: entry_count
SELECT COUNT(*) FROM crosstalk_entries WHERE kind = 'opening_balance';

-- name: counted_since
SELECT MAX(counted_since_ms) FROM crosstalk_positions
WHERE region = ? AND event = 'win' AND last_record <> 0;

-- name: counted
SELECT campaign, creative, ad_type, SUM(spend_nanos - adjusted_nanos) FROM crosstalk_spend_hourly
WHERE kind = 'campaign' AND region = COALESCE(?, region) AND starts_at >= ? AND starts_at < ?
GROUP BY campaign, creative, ad_type;

-- name: entered
-- Without adjustments, which correct the ledger on purpose and which no history knows of.
SELECT l.campaign, l.creative, l.ad_type, SUM(l.spend_nanos)
FROM crosstalk_entries AS e JOIN crosstalk_entry_lines AS l USING (reference)
WHERE e.kind <> 'adjustment' AND e.region = COALESCE(?, e.region)
  AND l.starts_at >= ? AND l.starts_at < ?
GROUP BY l.campaign, l.creative, l.ad_type;
