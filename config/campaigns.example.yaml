# A first campaign. Edit it, then run: crosstalkctl campaigns apply FILE --dry-run
# Names are the campaign manager's columns; docs/campaigns.md says what each does.
version: 1

targets:
- id: 1001
  name: North America
  country: [USA, CAN]

rules:
- id: 1001
  name: Not directed at children
  rtbspecification: request.regs.coppa
  operator: NOT_EQUALS
  operand: 1

campaigns:
- id: 1001
  name: Spring sale
  status: runnable           # Or offline.
  regions: US                # The daemons' `region` must be among these.
  target_id: 1001
  rules: [1001]
  ad_domain: shop.example.com
  expire_time: 2035-12-31 23:59:59   # UTC.
  total_budget: 10.00        # Budgets are in currency.
  budget_limit_daily: 2.50
  banners:
  - id: 1001
    name: Tulips
    width: 320
    height: 50
    bid_ecpm: 1.25           # Bids are per thousand impressions.
    contenttype: text/html
    iurl: https://cdn.example.com/tulips.png
    htmltemplate: |-
      <a href="{redirect_url}?url=https://shop.example.com/">
        <img src="https://cdn.example.com/tulips.png">
      </a>
