-- Budgets and prices in the campaign manager's tables. {table} is banners or banner_videos, and
-- {lock} is FOR UPDATE before a change.

-- name: read_campaign
SELECT id, total_budget, budget_limit_daily, budget_limit_hourly
FROM campaigns WHERE id = ? {lock};

-- name: read_creative
SELECT id, total_basket_value, daily_budget, hourly_budget, bid_ecpm, deals
FROM {table} WHERE campaign_id = ? AND id = ? {lock};

-- name: write_campaign_budget
UPDATE campaigns SET total_budget = ?, budget_limit_daily = ?, budget_limit_hourly = ? WHERE id = ?;

-- name: write_creative_budget
UPDATE {table} SET total_basket_value = ?, daily_budget = ?, hourly_budget = ? WHERE id = ?;

-- name: write_price
UPDATE {table} SET bid_ecpm = ? WHERE id = ?;

-- name: write_deals
UPDATE {table} SET deals = ? WHERE id = ?;
