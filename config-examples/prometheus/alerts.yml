# Every controller reports the same state, so these take the maximum over instances.
groups:
  - name: toolgrant
    rules:
      - alert: ToolgrantSyncStalled
        expr: max(toolgrant_sync_stalled) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: What is merged is not enforced. `toolgrant status` says why.
      - alert: ToolgrantSyncOld
        expr: max(toolgrant_sync_age_seconds) > 600 unless max(toolgrant_sync_suspended) == 1
        labels: { severity: warning }
        annotations:
          summary: The repository has not been read and trusted for ten minutes.
      - alert: ToolgrantSyncSuspended
        expr: max(toolgrant_sync_suspended) == 1
        for: 12h
        labels: { severity: warning }
        annotations:
          summary: Syncing is still suspended. `toolgrant resume` ends that.
      - alert: ToolgrantNoLeader
        expr: absent(toolgrant_leader == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No controller holds the lease.
      - alert: ToolgrantDatabaseDown
        expr: toolgrant_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database, so it refuses every call."
      - alert: ToolgrantToolQuarantined
        expr: max by (connector) (toolgrant_quarantined_tools) > 0
        labels: { severity: warning }
        annotations:
          summary: A reviewed tool of {{ $labels.connector }} changed upstream. See `toolgrant drift`.
      - alert: ToolgrantDrift
        expr: max by (type) (toolgrant_drift) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: There is {{ $labels.type }} drift. See `toolgrant drift`.
      - alert: ToolgrantConnectorUnreachable
        expr: max by (connector) (toolgrant_connector_state{state="unreachable"}) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Discovery of {{ $labels.connector }} keeps failing. See `toolgrant status`.
      - alert: ToolgrantUnresolvedCalls
        expr: delta(toolgrant_unresolved_calls[15m]) > 0 and toolgrant_leader == 1
        labels: { severity: warning }
        annotations:
          summary: Calls may or may not have taken effect. See `toolgrant calls list --outcome unresolved`.
      - alert: ToolgrantSealingBehind
        expr: max(toolgrant_unsealed_events) > 0 and max(resets(toolgrant_unsealed_events[10m])) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Events are not being sealed. Look for a transaction that writes to `events` and stays open.
      - alert: ToolgrantSinkFailing
        expr: max by (sink) (toolgrant_sink_failing) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The Sink {{ $labels.sink }} keeps failing. `toolgrant sinks list` says why.
      - alert: ToolgrantSinkBehind
        expr: max by (sink) (toolgrant_sink_lag_seconds) > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The Sink {{ $labels.sink }} is {{ $value | humanizeDuration }} behind. Pruning waits for it for seven days at most.
      - alert: ToolgrantSinkSkipping
        # The subquery joins the series of controllers that replace each other.
        expr: delta(max by (sink) (toolgrant_sink_skipped_records)[1h:1m]) > 0
        labels: { severity: warning }
        annotations:
          summary: The Sink {{ $labels.sink }} refused records, which will not be sent again. The controller's log has their ids.
      - alert: ToolgrantManyRefusals
        expr: sum by (connector) (rate(toolgrant_calls_total{outcome="denied"}[10m])) > 1
        for: 10m
        labels: { severity: info }
        annotations:
          summary: Over one call a second is refused. See `toolgrant calls list --outcome denied`.
      - alert: ToolgrantSlowCalls
        expr: histogram_quantile(0.99, sum by (connector, le) (rate(toolgrant_call_duration_seconds_bucket[10m]))) > 10
        for: 15m
        labels: { severity: info }
        annotations:
          summary: One call in a hundred to {{ $labels.connector }} takes over ten seconds.
      - alert: ToolgrantGrantsExpiring
        expr: max(toolgrant_grants_expiring) > 0
        labels: { severity: info }
        annotations:
          summary: Grants expire within 14 days. `toolgrant status` names them.
