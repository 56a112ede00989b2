# Prometheus alert rules. docs/runbook.md has an entry for each. After a change, run: make rules check-deploy
#
# The label "namespace", which Kubernetes adds, keeps installations apart. Elsewhere it may be absent.
groups:
  - name: sluice
    rules:
      - alert: SluiceServiceDown
        expr: max by (namespace, component) (sluice_service_running) == 0 or absent(sluice_service_running)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No process runs {{ or $labels.component "any Sluice service" }}
          runbook: docs/runbook.md#sluiceservicedown

      - alert: SluiceDatabaseUnreachable
        expr: min by (namespace) (sluice_database_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A process cannot read the database
          runbook: docs/runbook.md#sluicedatabaseunreachable

      - alert: SluiceOutboxStalled
        expr: max by (namespace) (sluice_outbox_oldest_seconds) > 60
        labels: {severity: critical}
        annotations:
          summary: Committed changes are not being announced
          runbook: docs/runbook.md#sluiceoutboxstalled

      # The second half catches a count that a new process reached before its first scrape, as after an upgrade.
      - alert: SluiceEventUnsendable
        expr: >-
          sum by (namespace, topic, outcome) (increase(sluice_unsendable_events_total[15m])) > 0
          or sum by (namespace, topic, outcome) (sluice_unsendable_events_total unless sluice_unsendable_events_total offset 15m) > 0
        labels: {severity: warning}
        annotations:
          summary: An event for {{ $labels.topic }} could not be sent whole, and was {{ $labels.outcome }}
          runbook: docs/runbook.md#sluiceeventunsendable

      - alert: SluiceLockHeldLong
        expr: max by (namespace) (sluice_lock_oldest_seconds) > 900
        labels: {severity: critical}
        annotations:
          summary: An import has held its namespaces for over 15 minutes
          runbook: docs/runbook.md#sluicelockheldlong

      - alert: SluiceImportWaitingLong
        expr: >-
          max by (namespace) (sluice_waiter_oldest_seconds) > 900
          or max by (namespace) (sluice_validation_oldest_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: An import has not started after 15 minutes
          runbook: docs/runbook.md#sluiceimportwaitinglong

      - alert: SluiceConsumerLagging
        expr: sum by (namespace, topic) (sluice_consumer_lag) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1,000 messages wait on {{ $labels.topic }}
          runbook: docs/runbook.md#sluiceconsumerlagging

      - alert: SluiceConsumerFailing
        expr: sum by (namespace, topic) (increase(sluice_redeliveries_total[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A message on {{ $labels.topic }} keeps failing, and holds up its partition
          runbook: docs/runbook.md#sluiceconsumerfailing

      - alert: SluiceDeadLetters
        expr: sum by (namespace, topic) (increase(sluice_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A message on {{ $labels.topic }} could not be decoded
          runbook: docs/runbook.md#sluicedeadletters

      - alert: SluiceSlowTransactions
        expr: histogram_quantile(0.99, sum by (namespace, le) (rate(sluice_write_transaction_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of write transactions take more than a second
          runbook: docs/runbook.md#sluiceslowtransactions

      - alert: SluiceRetrying
        expr: sum by (namespace, cause) (rate(sluice_retries_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Work keeps being tried again, with the cause {{ $labels.cause }}
          runbook: docs/runbook.md#sluiceretrying

      - alert: SluicePoolExhausted
        expr: max by (namespace, db_name) (rate(sluice_go_sql_wait_duration_seconds_total[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Work is queuing for a connection of the pool {{ $labels.db_name }}
          runbook: docs/runbook.md#sluicepoolexhausted

      - alert: SluiceRequestsFailing
        expr: >-
          sum by (namespace) (rate(sluice_http_request_seconds_count{code=~"5.."}[5m]))
          / sum by (namespace) (rate(sluice_http_request_seconds_count[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of API requests fail on the server
          runbook: docs/runbook.md#sluicerequestsfailing

      - alert: SluiceCallbackAbandoned
        expr: sum by (namespace) (increase(sluice_callbacks_total{outcome="abandoned"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A callback was given up on
          runbook: docs/runbook.md#sluicecallbackabandoned

      - alert: SluiceExportsFailing
        expr: sum by (namespace) (increase(sluice_exports_total{outcome="failed"}[30m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Three or more exports failed in half an hour
          runbook: docs/runbook.md#sluiceexportsfailing

      - alert: SluiceExportWaitingLong
        expr: max by (namespace) (sluice_task_oldest_seconds) > 3600
        labels: {severity: warning}
        annotations:
          summary: An export task has not settled after an hour
          runbook: docs/runbook.md#sluiceexportwaitinglong

      - alert: SluiceRetentionFailing
        expr: sum by (namespace) (increase(sluice_retention_failures_total[15m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Retention has been failing for an hour
          runbook: docs/runbook.md#sluiceretentionfailing

      - alert: SluiceReadsStale
        expr: sum by (namespace) (rate(sluice_reader_stale_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Applications are being served configuration that may be out of date
          runbook: docs/runbook.md#sluicereadsstale

      - alert: SluiceWatchersNearLimit
        expr: max by (namespace) (sluice_reader_watchers / sluice_reader_watchers_limit) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A reader has over 80% of the watchers that it allows
          runbook: docs/runbook.md#sluicewatchersnearlimit

      - alert: SluiceReadsStreamed
        expr: sum by (namespace) (rate(sluice_reader_streamed_total[5m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Many replies do not fit in the readers' memory
          runbook: docs/runbook.md#sluicereadsstreamed

      - alert: SluiceRevisionWentBack
        expr: sum by (namespace) (increase(sluice_reader_rewinds_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: A revision went backwards, so caches may hold values that are gone
          runbook: docs/runbook.md#sluicerevisionwentback

      - alert: SluiceEmergencyApproval
        expr: sum by (namespace) (increase(sluice_emergency_approvals_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: An admin published to a protected namespace without approval
          runbook: docs/runbook.md#sluiceemergencyapproval

      - alert: SluiceRolloutStuck
        expr: max by (namespace) (sluice_rollouts_paused) > 0 or max by (namespace) (sluice_rollout_oldest_seconds) > 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A rollout is paused, or has been under way for over a day
          runbook: docs/runbook.md#sluicerolloutstuck

      - alert: SluiceRolloutAborted
        expr: sum by (namespace) (increase(sluice_rollouts_total{outcome="aborted"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A rollout was aborted
          runbook: docs/runbook.md#sluicerolloutaborted

      - alert: SluiceScheduleFailed
        expr: sum by (namespace) (increase(sluice_schedules_failed_total[1h])) > 0 or max by (namespace) (sluice_schedule_overdue_seconds) > 300
        labels: {severity: critical}
        annotations:
          summary: A scheduled change did not go ahead at its time
          runbook: docs/runbook.md#sluiceschedulefailed

      - alert: SluiceSettingsRefused
        expr: max by (namespace) (sluice_settings_refused) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The settings file is not valid, so earlier settings are in effect
          runbook: docs/runbook.md#sluicesettingsrefused
