# For promtool test rules. Each alert is silent at first, and then fires for one series and not for its calm neighbours.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="lakegate", instance="a"}', values: 0x30}
      - {series: 'up{job="lakegate", instance="b"}', values: 1x30}
      - {series: 'up{job="other", instance="c"}', values: 0x30}
    alert_rule_test:
      - {alertname: LakegateDown, eval_time: 1m}
      - alertname: LakegateDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: lakegate, instance: a}
            exp_annotations:
              summary: Prometheus cannot reach the gateway a.

  - interval: 1m
    input_series:
      - {series: 'lakegate_connections{instance="a"}', values: 95x30}
      - {series: 'lakegate_connections{instance="b"}', values: 90x30}
      - {series: 'lakegate_connections_limit{instance="a"}', values: 100x30}
      - {series: 'lakegate_connections_limit{instance="b"}', values: 100x30}
    alert_rule_test:
      - {alertname: LakegateConnectionsNearLimit, eval_time: 4m}
      - alertname: LakegateConnectionsNearLimit
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The gateway a is above 90% of limits.max_connections.

  - interval: 1m
    input_series:
      - {series: 'lakegate_logins_total{instance="a", outcome="bad_password"}', values: 0+60x30}
      - {series: 'lakegate_logins_total{instance="b", outcome="bad_password"}', values: 0+1x30}
      - {series: 'lakegate_logins_total{instance="b", outcome="ok"}', values: 0+600x30}
    alert_rule_test:
      - {alertname: LakegateWrongPasswords, eval_time: 9m}
      - alertname: LakegateWrongPasswords
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The gateway a keeps refusing passwords. Its audit lines say whose.

  - interval: 1m
    input_series:
      - {series: 'lakegate_tenant_failed{tenant="sales"}', values: 1x30}
      - {series: 'lakegate_tenant_failed{tenant="calm"}', values: 0x30}
    alert_rule_test:
      - {alertname: LakegateTenantFailed, eval_time: 4m}
      - alertname: LakegateTenantFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, tenant: sales}
            exp_annotations:
              summary: The lake of sales did not open. SHOW TENANTS says why.

  - interval: 1m
    input_series:
      - {series: 'lakegate_migration_needed{tenant="sales"}', values: 1x30}
      - {series: 'lakegate_migration_needed{tenant="calm"}', values: 1x5 0x25}
    alert_rule_test:
      - {alertname: LakegateMigrationNeeded, eval_time: 14m}
      - alertname: LakegateMigrationNeeded
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: sales}
            exp_annotations:
              summary: The lake of sales needs lakegate migrate.

  - interval: 1m
    input_series:
      - {series: 'lakegate_tenant_paused{tenant="sales"}', values: 1x30}
      - {series: 'lakegate_tenant_paused{tenant="calm"}', values: 0x30}
    alert_rule_test:
      - {alertname: LakegateTenantLeftPaused, eval_time: 14m}
      - alertname: LakegateTenantLeftPaused
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: sales}
            exp_annotations:
              summary: sales is still paused, and its statements wait.

  - interval: 1m
    input_series:
      - {series: 'lakegate_worker_crashes_total{tenant="sales"}', values: 0x15 1 2 3x10}
      - {series: 'lakegate_worker_crashes_total{tenant="calm"}', values: 0x15 1x15}
    alert_rule_test:
      - {alertname: LakegateWorkersDying, eval_time: 16m}
      - alertname: LakegateWorkersDying
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, tenant: sales}
            exp_annotations:
              summary: Workers of sales keep dying. The log has their last lines.

  - interval: 1m
    input_series:
      - {series: 'lakegate_queue_timeouts_total{tenant="sales"}', values: 0x10 1x10}
      - {series: 'lakegate_queue_timeouts_total{tenant="calm"}', values: 4x20}
    alert_rule_test:
      - {alertname: LakegateQueueTimeouts, eval_time: 9m}
      - alertname: LakegateQueueTimeouts
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: sales}
            exp_annotations:
              summary: Clients of sales gave up waiting. Raise workers.max or workers.sessions.

  - interval: 1m
    input_series:
      - {series: 'lakegate_errors_total{tenant="sales", class="53"}', values: 0+10x30}
      - {series: 'lakegate_errors_total{tenant="calm", class="53"}', values: 0+1x30}
      - {series: 'lakegate_errors_total{tenant="calm", class="42"}', values: 0+50x30}
      - {series: 'lakegate_statements_seconds_count{tenant="sales"}', values: 0+100x30}
      - {series: 'lakegate_statements_seconds_count{tenant="calm"}', values: 0+100x30}
    alert_rule_test:
      - {alertname: LakegateServerErrors, eval_time: 9m}
      - alertname: LakegateServerErrors
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, tenant: sales}
            exp_annotations:
              summary: Over 5% of the statements of sales fail for resources, storage or a defect.

  - interval: 1m
    input_series:
      - {series: 'lakegate_conflicts_total{tenant="sales"}', values: 0+5x30}
      - {series: 'lakegate_conflicts_total{tenant="calm"}', values: 0+1x30}
      - {series: 'lakegate_commits_total{tenant="sales"}', values: 0+10x30}
      - {series: 'lakegate_commits_total{tenant="calm"}', values: 0+10x30}
    alert_rule_test:
      - {alertname: LakegateConflicts, eval_time: 14m}
      - alertname: LakegateConflicts
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: sales}
            exp_annotations:
              summary: sales has more than one conflict for every four commits.

  - interval: 1m
    input_series:
      - {series: 'lakegate_checkpoint_consecutive_failures{tenant="sales"}', values: 1+1x40}
      - {series: 'lakegate_checkpoint_consecutive_failures{tenant="calm"}', values: 1x10 0x30}
    alert_rule_test:
      - {alertname: LakegateCheckpointFailing, eval_time: 29m}
      - alertname: LakegateCheckpointFailing
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: sales}
            exp_annotations:
              summary: CHECKPOINT of sales keeps failing. SHOW TENANTS says why.

  - interval: 1m
    input_series:
      - {series: 'lakegate_checkpoint_age_seconds{tenant="sales"}', values: 7300+60x30}
      - {series: 'lakegate_checkpoint_age_seconds{tenant="calm"}', values: 3600+60x30}
      - {series: 'lakegate_checkpoint_interval_seconds{tenant="sales"}', values: 3600x30}
      - {series: 'lakegate_checkpoint_interval_seconds{tenant="calm"}', values: 3600x30}
      - {series: 'lakegate_checkpoint_age_seconds{tenant="off"}', values: 9000x30}
      - {series: 'lakegate_checkpoint_interval_seconds{tenant="off"}', values: 0x30}
      - {series: 'lakegate_checkpoint_age_seconds{tenant="new"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN}
      - {series: 'lakegate_checkpoint_interval_seconds{tenant="new"}', values: 3600x30}
    alert_rule_test:
      - {alertname: LakegateCheckpointOverdue, eval_time: 14m}
      - alertname: LakegateCheckpointOverdue
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: sales}
            exp_annotations:
              summary: sales has had no CHECKPOINT for two intervals.

  - interval: 1m
    input_series:
      - {series: 'lakegate_catalog_sync_uploaded_timestamp_seconds{tenant="sales"}', values: 0x30}
      - {series: 'lakegate_catalog_sync_uploaded_timestamp_seconds{tenant="calm"}', values: 0+60x30}
      - {series: 'lakegate_catalog_sync_lease_held{tenant="sales"}', values: 1x30}
      - {series: 'lakegate_catalog_sync_lease_held{tenant="calm"}', values: 1x30}
      - {series: 'lakegate_catalog_sync_uploaded_timestamp_seconds{tenant="standby"}', values: 0x30}
      - {series: 'lakegate_catalog_sync_lease_held{tenant="standby"}', values: 0x30}
    alert_rule_test:
      - {alertname: LakegateCatalogSyncBehind, eval_time: 9m}
      - alertname: LakegateCatalogSyncBehind
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, tenant: sales}
            exp_annotations:
              summary: The newest commits of sales may be only on its gateway's disk.
