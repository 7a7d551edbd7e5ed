# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: a Sink that stays down alerts, and one that stumbles does not
    interval: 1m
    input_series:
      - { series: 'toolgrant_sink_failing{sink="siem",instance="a"}', values: "1x30" }
      - { series: 'toolgrant_sink_failing{sink="siem",instance="b"}', values: "1x30" }
      - { series: 'toolgrant_sink_lag_seconds{sink="siem",instance="a"}', values: "0+60x30" }
      - { series: 'toolgrant_sink_failing{sink="chat",instance="a"}', values: "0x15 1x4 0x10" }
      - { series: 'toolgrant_sink_lag_seconds{sink="chat",instance="a"}', values: "2x15 60+60x4 2x10" }
    alert_rule_test:
      - eval_time: 20m
        alertname: ToolgrantSinkFailing
        exp_alerts:
          - exp_labels: { sink: siem, severity: warning }
            exp_annotations:
              summary: The Sink siem keeps failing. `toolgrant sinks list` says why.
      - eval_time: 20m
        alertname: ToolgrantSinkBehind
        exp_alerts:
          - exp_labels: { sink: siem, severity: warning }
            exp_annotations:
              summary: The Sink siem is 20m 0s behind. Pruning waits for it for seven days at most.

  - name: a skipped record alerts for an hour, even if the controller was replaced meanwhile
    interval: 1m
    input_series:
      - { series: 'toolgrant_sink_skipped_records{sink="siem",instance="a"}', values: "0x10 stale" }
      - { series: 'toolgrant_sink_skipped_records{sink="siem",instance="b"}', values: "_x12 1x90" }
      - { series: 'toolgrant_sink_skipped_records{sink="chat",instance="b"}', values: "_x12 7x90" }
    alert_rule_test:
      - eval_time: 20m
        alertname: ToolgrantSinkSkipping
        exp_alerts:
          - exp_labels: { sink: siem, severity: warning }
            exp_annotations:
              summary: The Sink siem refused records, which will not be sent again. The controller's log has their ids.
      - { eval_time: 80m, alertname: ToolgrantSinkSkipping, exp_alerts: [] }
