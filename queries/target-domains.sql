-- For `crosstalkctl adstxt export --target`.

-- name: read
SELECT list_of_domains, domain_targetting FROM targets WHERE id = ? FOR UPDATE;

-- name: write
UPDATE targets
SET list_of_domains = ?, domain_targetting = 'whitelist', updated_at = UTC_TIMESTAMP()
WHERE id = ?;
