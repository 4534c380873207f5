-- What reports read, and the campaign manager's cost columns. A name in braces is one of our own
-- tables, column lists or clauses.

-- name: extent
SELECT TIMESTAMPDIFF(SECOND, '1970-01-01', MIN(starts_at)),
  TIMESTAMPDIFF(SECOND, '1970-01-01', MAX(starts_at))
FROM crosstalk_spend_by_exchange WHERE kind = 'campaign';

-- name: directory
SELECT id, ad_domain, name FROM campaigns WHERE TRUE {conditions};

-- name: exchanges
SELECT DISTINCT exchange FROM crosstalk_spend_by_exchange
WHERE kind = 'campaign' AND starts_at >= ? AND starts_at < ?;

-- name: configured_creatives
SELECT campaign, creative, ad_type FROM crosstalk_creative_prices WHERE TRUE {conditions};

-- name: hour
TIMESTAMPDIFF(SECOND, '1970-01-01', starts_at);

-- name: sums
SELECT {columns} SUM(spend_nanos), SUM(wins), SUM(pixels), SUM(clicks), SUM(bids)
FROM crosstalk_spend_{table} WHERE kind = 'campaign' {conditions}
{grouping} ORDER BY NULL LIMIT {limit};

-- name: booked_dead_letters
SELECT reference FROM crosstalk_entries WHERE kind = 'dead_letter';

-- name: costs
SELECT id, {total}, daily_cost, hourly_cost FROM {table};

-- name: set_costs
UPDATE {table} SET {total} = ?, daily_cost = ?, hourly_cost = ? WHERE id = ?;
