# Add this file to Prometheus's rule_files, and scrape /metrics of each daemon.
groups:
  - name: crosstalk
    rules:
      - alert: CrosstalkOverspend
        expr: crosstalk_campaigns_overspent + crosstalk_ad_groups_overspent > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} campaigns or ad groups are over 1% past a budget."
          description: The console's overview names them. If one still spends, stop everything.

      - alert: CrosstalkStaleFeed
        expr: crosstalk_feed_age_seconds > 10
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The count of wins is behind, so campaigns are paused.
          description: Look at Kafka and impressions-consumer.

      - alert: CrosstalkNoFeed
        expr: absent(crosstalk_feed_age_seconds)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No budget-controller reports on the count of wins.
          description: Without one, no campaign may bid.

      - alert: CrosstalkBidderDrift
        expr: crosstalk_bidders_drifting > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} bidders leave changes unconfirmed."
          description: The console's bidders page says which. Their logs say why.

      - alert: CrosstalkDeadLetters
        expr: sum by (instance) (increase(crosstalk_wins_total{outcome=~"malformed|no_campaign|no_price"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Wins could not be counted, so spend may be too low.
          description: Mend and book them with crosstalkctl dead-letters.

      - alert: CrosstalkNoLeader
        expr: absent(crosstalk_manager_leading == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No manager commands the bidders, so they are stopped.
          description: The manager's /status says why.

      - alert: CrosstalkNoLeadingController
        expr: absent(crosstalk_controller_leading == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No budget-controller leads, so all campaigns are paused.
          description: One leads only if it reaches MySQL and the other daemons reach it.

      - alert: CrosstalkOpenGap
        expr: crosstalk_gap_open == 1
        labels: { severity: critical }
        annotations:
          summary: Kafka lost spend before it was counted, so spending is paused.
          description: See crosstalkctl gaps.
