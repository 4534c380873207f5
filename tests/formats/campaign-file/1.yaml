version: 1
targets:
- id: 1001
  name: North America
  country: USA,CAN
rules:
- id: 1001
  name: Not directed at children
  rtbspecification: request.regs.coppa
  operator: NOT_EQUALS
  operand: '1'
campaigns:
- id: 1001
  name: Spring sale
  status: runnable
  regions: US
  target_id: 1001
  expire_time: 2035-12-31 23:59:59
  ad_domain: shop.example.com
  budget_limit_daily: 2.5
  budget_limit_hourly: null
  total_budget: 10
  rules: [1001]
  banners:
  - id: 1001
    name: Tulips
    interval_start: 2027-01-02 13:26:50
    total_basket_value: null
    width: 320
    height: 50
    bid_ecpm: 1.25
    contenttype: text/html
    iurl: https://cdn.example.com/tulips.png
    htmltemplate: |-
      <a href="{redirect_url}?url=https://shop.example.com/">
        <img src="https://cdn.example.com/tulips.png">
      </a>
    daily_budget: null
    hourly_budget: null
