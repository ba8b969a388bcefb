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

      # The server judges its own health, so these say what the console and `doctor` say.
      - alert: LedgerbellFault
        expr: max by (check) (ledgerbell_health) == 2
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The check {{ $labels.check }} finds a fault. The console has the cause and the fix.

      - alert: LedgerbellWarning
        expr: max by (check) (ledgerbell_health) >= 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The check {{ $labels.check }} needs attention. The console has the cause and the fix.
