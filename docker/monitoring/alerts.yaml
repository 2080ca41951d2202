# Alert rules for Prometheus. docs/monitoring.md describes them, and alerts-test.yaml tests them.
groups:
  - name: lakegate
    rules:
      - alert: LakegateDown
        expr: up{job=~".*lakegate.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus cannot reach the gateway {{ $labels.instance }}."

      - alert: LakegateConnectionsNearLimit
        expr: lakegate_connections > 0.9 * lakegate_connections_limit
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The gateway {{ $labels.instance }} is above 90% of limits.max_connections."

      - alert: LakegateWrongPasswords
        expr: sum by (instance) (rate(lakegate_logins_total{outcome="bad_password"}[5m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The gateway {{ $labels.instance }} keeps refusing passwords. Its audit lines say whose."

      - alert: LakegateTenantFailed
        expr: max by (tenant) (lakegate_tenant_failed) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The lake of {{ $labels.tenant }} did not open. SHOW TENANTS says why."

      - alert: LakegateMigrationNeeded
        expr: max by (tenant) (lakegate_migration_needed) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The lake of {{ $labels.tenant }} needs lakegate migrate."

      - alert: LakegateTenantLeftPaused
        expr: max by (tenant) (lakegate_tenant_paused) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }} is still paused, and its statements wait."

      - alert: LakegateWorkersDying
        expr: sum by (tenant) (increase(lakegate_worker_crashes_total[15m])) > 2
        labels: {severity: critical}
        annotations:
          summary: "Workers of {{ $labels.tenant }} keep dying. The log has their last lines."

      - alert: LakegateQueueTimeouts
        expr: sum by (tenant) (increase(lakegate_queue_timeouts_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Clients of {{ $labels.tenant }} gave up waiting. Raise workers.max or workers.sessions."

      - alert: LakegateServerErrors
        expr: |
          sum by (tenant) (rate(lakegate_errors_total{class=~"08|53|58|XX"}[5m]))
            > 0.05 * sum by (tenant) (rate(lakegate_statements_seconds_count[5m]))
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of the statements of {{ $labels.tenant }} fail for resources, storage or a defect."

      - alert: LakegateConflicts
        expr: |
          sum by (tenant) (rate(lakegate_conflicts_total[10m]))
            > 0.25 * sum by (tenant) (rate(lakegate_commits_total[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }} has more than one conflict for every four commits."

      - alert: LakegateCheckpointFailing
        expr: max by (tenant) (lakegate_checkpoint_consecutive_failures) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "CHECKPOINT of {{ $labels.tenant }} keeps failing. SHOW TENANTS says why."

      - alert: LakegateCheckpointOverdue
        expr: |
          min by (tenant) (lakegate_checkpoint_age_seconds)
            > 2 * max by (tenant) (lakegate_checkpoint_interval_seconds > 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }} has had no CHECKPOINT for two intervals."

      - alert: LakegateCatalogSyncBehind
        expr: |
          max by (tenant) (
            time() - lakegate_catalog_sync_uploaded_timestamp_seconds and lakegate_catalog_sync_lease_held == 1
          ) > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The newest commits of {{ $labels.tenant }} may be only on its gateway's disk."
