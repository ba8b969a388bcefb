# For `promtool test rules`.
rule_files: [../../deploy/alerts.yml]
tests:
  - name: a fault that one process sees fires once it lasts, and resolves
    interval: 1m
    input_series:
      - { series: 'ledgerbell_health{check="tips_indexer", instance="a"}', values: 0 2x9 0x5 }
      - { series: 'ledgerbell_health{check="tips_indexer", instance="b"}', values: 0x16 }
      - { series: 'ledgerbell_health{check="email", instance="a"}', values: 0 2 2 0x13 }
    alert_rule_test:
      - { alertname: LedgerbellFault, eval_time: 3m, exp_alerts: [] }
      - alertname: LedgerbellFault
        eval_time: 7m
        exp_alerts:
          - exp_labels: { check: tips_indexer, severity: critical }
            exp_annotations:
              summary: The check tips_indexer finds a fault. The console has the cause and the fix.
      - { alertname: LedgerbellFault, eval_time: 12m, exp_alerts: [] }

  - name: a check that goes back and forth between warning and fault still warns
    interval: 1m
    input_series:
      - { series: 'ledgerbell_health{check="webhook"}', values: 1x10 2 1x10 2 1x15 }
    alert_rule_test:
      - { alertname: LedgerbellFault, eval_time: 35m, exp_alerts: [] }
      - alertname: LedgerbellWarning
        eval_time: 35m
        exp_alerts:
          - exp_labels: { check: webhook, severity: warning }
            exp_annotations:
              summary: The check webhook needs attention. The console has the cause and the fix.

  - name: a process that cannot be scraped is down
    interval: 1m
    input_series:
      - { series: 'up{job="ledgerbell", instance="a"}', values: 1 0x5 }
    alert_rule_test:
      - alertname: LedgerbellDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { job: ledgerbell, instance: a, severity: critical }
            exp_annotations: { summary: A process cannot be scraped. }
