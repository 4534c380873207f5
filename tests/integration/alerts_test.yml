# For `promtool test rules`. Each alert is quiet while all is well, and fires on its fault.
rule_files: [../../config/prometheus-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: crosstalk_campaigns_overspent, values: 0+0x9 1x10 }
      - { series: crosstalk_ad_groups_overspent, values: 0+0x20 }
      - { series: crosstalk_feed_age_seconds, values: 0.4x9 30x5 stale }
      - { series: crosstalk_bidders_drifting, values: 0 1 0+0x7 2x10 }
      - { series: 'crosstalk_wins_total{outcome="booked"}', values: 0+100x20 }
      - { series: 'crosstalk_wins_total{outcome="malformed"}', values: 3x9 4x10 }
      - { series: crosstalk_manager_leading, values: 1x9 0+0x10 }
      - { series: crosstalk_controller_leading, values: 1x9 0+0x10 }
      - { series: crosstalk_gap_open, values: 0+0x9 1x10 }
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertstate="firing"}[9m]))
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 13m
        exp_samples:
          - { labels: '{alertname="CrosstalkOverspend"}', value: 1 }
          - { labels: '{alertname="CrosstalkStaleFeed"}', value: 1 }
          - { labels: '{alertname="CrosstalkBidderDrift"}', value: 1 }
          - { labels: '{alertname="CrosstalkDeadLetters"}', value: 1 }
          - { labels: '{alertname="CrosstalkNoLeader"}', value: 1 }
          - { labels: '{alertname="CrosstalkNoLeadingController"}', value: 1 }
          - { labels: '{alertname="CrosstalkOpenGap"}', value: 1 }
      - expr: count(ALERTS{alertstate="firing", alertname="CrosstalkNoFeed"})
        eval_time: 19m
        exp_samples: [{ labels: "{}", value: 1 }]
