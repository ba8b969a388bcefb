# Prometheus rules. docs/runbook.md has a section for each alert, under its name.
# They assume one installation, scraped as the job "ledgerbell".
groups:
  - name: ledgerbell
    rules:
      - alert: LedgerbellDown
        expr: up{job="ledgerbell"} == 0 or absent(up{job="ledgerbell"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A process cannot be scraped.

      - alert: LedgerbellFollowerBehind
        expr: max(novatip_indexer_lag_ledgers) > 100 or max(ledgerbell_invoices_indexer_lag_ledgers) > 100
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A follower is {{ $value }} ledgers behind.

      - alert: LedgerbellLedgersMissed
        expr: max(ledgerbell_indexer_gaps) > 0 or max(ledgerbell_invoices_indexer_gaps) > 0
        labels: { severity: warning }
        annotations:
          summary: Ledgers left RPC's history before they were read.

      - alert: LedgerbellEventsUndecoded
        expr: max(ledgerbell_indexer_undecoded_events) > 0 or max(ledgerbell_invoices_indexer_undecoded_events) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} of a contract's events do not decode."

      - alert: LedgerbellDeliveriesLate
        expr: max by (channel) (ledgerbell_oldest_due_delivery_age_seconds) > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A delivery by {{ $labels.channel }} has been due for {{ $value | humanizeDuration }}.

      - alert: LedgerbellChannelBlocked
        expr: max by (channel) (ledgerbell_channel_blocked) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The provider of {{ $labels.channel }} refuses all messages.

      - alert: LedgerbellWebhooksFailing
        expr: sum(rate(novatip_webhook_deliveries_total{outcome="failure"}[5m])) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanize }} webhook attempts fail each second."

      - alert: LedgerbellSecretsUnreadable
        expr: sum(increase(novatip_webhook_decrypt_errors_total[15m])) > 0
        labels: { severity: critical }
        annotations:
          summary: No configured key decrypts some destinations.

      - alert: LedgerbellCollectorStuck
        expr: max(ledgerbell_collector_backlog) > 0 and max(ledgerbell_collector_up) == 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} charges are due, and are not being collected."

      - alert: LedgerbellRequestsFailing
        expr: sum(rate(novatip_http_requests_total{status=~"5.."}[5m])) / sum(rate(novatip_http_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail."
