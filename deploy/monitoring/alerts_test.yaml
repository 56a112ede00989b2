# For `promtool test rules`. Each case has a moment when the alert is quiet, and one when it fires.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: the last notifier stops
    interval: 1m
    input_series:
      - {series: 'sluice_service_running{instance="a", component="notifier"}', values: 0x20}
      - {series: 'sluice_service_running{instance="a", component="ingest"}', values: 1x20}
      - {series: 'sluice_service_running{instance="b", component="notifier"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: SluiceServiceDown, eval_time: 7m}
      - alertname: SluiceServiceDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, component: notifier}
            exp_annotations: {summary: "No process runs notifier", runbook: "docs/runbook.md#sluiceservicedown"}

  - name: every process stops
    interval: 1m
    input_series:
      - {series: 'sluice_service_running{component="ingest"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: SluiceServiceDown, eval_time: 7m}
      - alertname: SluiceServiceDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No process runs any Sluice service", runbook: "docs/runbook.md#sluiceservicedown"}

  - name: one process loses the database, briefly and then for good
    interval: 1m
    input_series:
      - {series: 'sluice_database_up{instance="a"}', values: 1x10}
      - {series: 'sluice_database_up{instance="b"}', values: 1 0 0 1 0x6}
    alert_rule_test:
      - {alertname: SluiceDatabaseUnreachable, eval_time: 2m}
      - alertname: SluiceDatabaseUnreachable
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "A process cannot read the database", runbook: "docs/runbook.md#sluicedatabaseunreachable"}

  - name: ages are not added up, and installations stay apart
    interval: 1m
    input_series:
      - {series: 'sluice_outbox_oldest_seconds{namespace="prod", instance="a"}', values: 40 100}
      - {series: 'sluice_outbox_oldest_seconds{namespace="prod", instance="b"}', values: 40 100}
      - {series: 'sluice_outbox_oldest_seconds{namespace="test"}', values: 0 0}
    alert_rule_test:
      - {alertname: SluiceOutboxStalled, eval_time: 0m}
      - alertname: SluiceOutboxStalled
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod}
            exp_annotations: {summary: "Committed changes are not being announced", runbook: "docs/runbook.md#sluiceoutboxstalled"}

  - name: an event is reduced before the first scrape, and another is held later
    interval: 1m
    input_series:
      - {series: 'sluice_unsendable_events_total{topic="import-completed", outcome="reduced"}', values: 1x30}
      - {series: 'sluice_unsendable_events_total{topic="config-changed", outcome="held"}', values: 0x25 2x5}
    alert_rule_test:
      - alertname: SluiceEventUnsendable
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, topic: import-completed, outcome: reduced}
            exp_annotations:
              summary: An event for import-completed could not be sent whole, and was reduced
              runbook: docs/runbook.md#sluiceeventunsendable
      - {alertname: SluiceEventUnsendable, eval_time: 20m}
      - alertname: SluiceEventUnsendable
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning, topic: config-changed, outcome: held}
            exp_annotations:
              summary: An event for config-changed could not be sent whole, and was held
              runbook: docs/runbook.md#sluiceeventunsendable

  - name: a lock grows old
    interval: 1m
    input_series:
      - {series: 'sluice_lock_oldest_seconds', values: 0+60x20}
    alert_rule_test:
      - {alertname: SluiceLockHeldLong, eval_time: 15m}
      - alertname: SluiceLockHeldLong
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "An import has held its namespaces for over 15 minutes", runbook: "docs/runbook.md#sluicelockheldlong"}

  - name: a waiter grows old
    interval: 1m
    input_series:
      - {series: 'sluice_waiter_oldest_seconds', values: 0+60x20}
      - {series: 'sluice_validation_oldest_seconds', values: 0x20}
    alert_rule_test:
      - {alertname: SluiceImportWaitingLong, eval_time: 15m}
      - alertname: SluiceImportWaitingLong
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "An import has not started after 15 minutes", runbook: "docs/runbook.md#sluiceimportwaitinglong"}

  - name: nobody validates
    interval: 1m
    input_series:
      - {series: 'sluice_waiter_oldest_seconds', values: 0x20}
      - {series: 'sluice_validation_oldest_seconds', values: 0+60x20}
    alert_rule_test:
      - {alertname: SluiceImportWaitingLong, eval_time: 15m}
      - alertname: SluiceImportWaitingLong
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "An import has not started after 15 minutes", runbook: "docs/runbook.md#sluiceimportwaitinglong"}

  - name: lag adds up over processes
    interval: 1m
    input_series:
      - {series: 'sluice_consumer_lag{instance="a", topic="import-requested"}', values: 600x20}
      - {series: 'sluice_consumer_lag{instance="b", topic="import-requested"}', values: 600x20}
      - {series: 'sluice_consumer_lag{instance="c", topic="import-batches"}', values: 600x20}
    alert_rule_test:
      - {alertname: SluiceConsumerLagging, eval_time: 9m}
      - alertname: SluiceConsumerLagging
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, topic: import-requested}
            exp_annotations: {summary: "Over 1,000 messages wait on import-requested", runbook: "docs/runbook.md#sluiceconsumerlagging"}

  - name: one topic recovers and another does not
    interval: 1m
    input_series:
      - {series: 'sluice_redeliveries_total{topic="import-batches"}', values: 0+30x20}
      - {series: 'sluice_redeliveries_total{topic="import-requested"}', values: 0 30x20}
    alert_rule_test:
      - {alertname: SluiceConsumerFailing, eval_time: 9m}
      - alertname: SluiceConsumerFailing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, topic: import-batches}
            exp_annotations: {summary: "A message on import-batches keeps failing, and holds up its partition", runbook: "docs/runbook.md#sluiceconsumerfailing"}

  - name: the first dead letter
    interval: 1m
    input_series:
      - {series: 'sluice_dead_letters_total{topic="import-requested"}', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: SluiceDeadLetters, eval_time: 5m}
      - alertname: SluiceDeadLetters
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, topic: import-requested}
            exp_annotations: {summary: "A message on import-requested could not be decoded", runbook: "docs/runbook.md#sluicedeadletters"}

  - name: one transaction in twenty turns slow
    interval: 1m
    input_series:
      - {series: 'sluice_write_transaction_seconds_bucket{le="1"}', values: 0+100x20 2095+95x20}
      - {series: 'sluice_write_transaction_seconds_bucket{le="2.5"}', values: 0+100x41}
      - {series: 'sluice_write_transaction_seconds_bucket{le="+Inf"}', values: 0+100x41}
    alert_rule_test:
      - {alertname: SluiceSlowTransactions, eval_time: 20m}
      - alertname: SluiceSlowTransactions
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Over 1% of write transactions take more than a second", runbook: "docs/runbook.md#sluiceslowtransactions"}

  - name: a few deadlocks and many lock waits
    interval: 1m
    input_series:
      - {series: 'sluice_retries_total{cause="deadlock"}', values: 0+1x20}
      - {series: 'sluice_retries_total{cause="lock_wait"}', values: 0+30x20}
    alert_rule_test:
      - {alertname: SluiceRetrying, eval_time: 9m}
      - alertname: SluiceRetrying
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, cause: lock_wait}
            exp_annotations: {summary: "Work keeps being tried again, with the cause lock_wait", runbook: "docs/runbook.md#sluiceretrying"}

  - name: three callers wait at all times
    interval: 1m
    input_series:
      - {series: 'sluice_go_sql_wait_duration_seconds_total{db_name="store"}', values: 0+180x20}
      - {series: 'sluice_go_sql_wait_duration_seconds_total{db_name="store_writer"}', values: 0+20x20}
    alert_rule_test:
      - {alertname: SluicePoolExhausted, eval_time: 9m}
      - alertname: SluicePoolExhausted
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, db_name: store}
            exp_annotations: {summary: "Work is queuing for a connection of the pool store", runbook: "docs/runbook.md#sluicepoolexhausted"}

  - name: callers' mistakes do not count
    interval: 1m
    input_series:
      - {series: 'sluice_http_request_seconds_count{code="400"}', values: 0+100x41}
      - {series: 'sluice_http_request_seconds_count{code="503"}', values: 0x20 20+20x20}
    alert_rule_test:
      - {alertname: SluiceRequestsFailing, eval_time: 20m}
      - alertname: SluiceRequestsFailing
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Over 5% of API requests fail on the server", runbook: "docs/runbook.md#sluicerequestsfailing"}

  - name: retries do not count
    interval: 1m
    input_series:
      - {series: 'sluice_callbacks_total{outcome="retried"}', values: 0+1x10}
      - {series: 'sluice_callbacks_total{outcome="abandoned"}', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: SluiceCallbackAbandoned, eval_time: 5m}
      - alertname: SluiceCallbackAbandoned
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A callback was given up on", runbook: "docs/runbook.md#sluicecallbackabandoned"}

  - name: refusals and a single failure do not count
    interval: 1m
    input_series:
      - {series: 'sluice_exports_total{outcome="refused"}', values: 0+5x20}
      - {series: 'sluice_exports_total{outcome="failed"}', values: 0 1x10 4x10}
    alert_rule_test:
      - {alertname: SluiceExportsFailing, eval_time: 10m}
      - alertname: SluiceExportsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Three or more exports failed in half an hour", runbook: "docs/runbook.md#sluiceexportsfailing"}

  - name: a task grows old
    interval: 1m
    input_series:
      - {series: 'sluice_task_oldest_seconds', values: 0+60x70}
    alert_rule_test:
      - {alertname: SluiceExportWaitingLong, eval_time: 60m}
      - alertname: SluiceExportWaitingLong
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "An export task has not settled after an hour", runbook: "docs/runbook.md#sluiceexportwaitinglong"}

  - name: every pass fails
    interval: 1m
    input_series:
      - {series: 'sluice_retention_failures_total', values: 0+0.2x80}
    alert_rule_test:
      - {alertname: SluiceRetentionFailing, eval_time: 55m}
      - alertname: SluiceRetentionFailing
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Retention has been failing for an hour", runbook: "docs/runbook.md#sluiceretentionfailing"}

  - name: the database stays away
    interval: 1m
    input_series:
      - {series: 'sluice_reader_stale_total', values: 0x4 10+10x20}
    alert_rule_test:
      - {alertname: SluiceReadsStale, eval_time: 7m}
      - alertname: SluiceReadsStale
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Applications are being served configuration that may be out of date
              runbook: docs/runbook.md#sluicereadsstale

  - name: a reader fills with watchers
    interval: 1m
    input_series:
      - {series: 'sluice_reader_watchers', values: 10000x5 17000x20}
      - {series: 'sluice_reader_watchers_limit', values: 20000x26}
    alert_rule_test:
      - {alertname: SluiceWatchersNearLimit, eval_time: 12m}
      - alertname: SluiceWatchersNearLimit
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A reader has over 80% of the watchers that it allows
              runbook: docs/runbook.md#sluicewatchersnearlimit

  - name: a few large replies, and then many
    interval: 1m
    input_series:
      - {series: 'sluice_reader_streamed_total', values: 0+10x20 400+200x30}
    alert_rule_test:
      - {alertname: SluiceReadsStreamed, eval_time: 20m}
      - alertname: SluiceReadsStreamed
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Many replies do not fit in the readers' memory
              runbook: docs/runbook.md#sluicereadsstreamed

  - name: the database is restored
    interval: 1m
    input_series:
      - {series: 'sluice_reader_rewinds_total', values: 0x5 1x10}
    alert_rule_test:
      - {alertname: SluiceRevisionWentBack, eval_time: 4m}
      - alertname: SluiceRevisionWentBack
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A revision went backwards, so caches may hold values that are gone
              runbook: docs/runbook.md#sluicerevisionwentback

  - name: an admin passes a proposal
    interval: 1m
    input_series:
      - {series: 'sluice_emergency_approvals_total', values: 0x5 1x10}
    alert_rule_test:
      - {alertname: SluiceEmergencyApproval, eval_time: 4m}
      - alertname: SluiceEmergencyApproval
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: An admin published to a protected namespace without approval
              runbook: docs/runbook.md#sluiceemergencyapproval

  - name: a rollout pauses and is then aborted, and a schedule fails
    interval: 1m
    input_series:
      - {series: 'sluice_rollouts_paused', values: 0x2 1x9 0x5}
      - {series: 'sluice_rollouts_total{outcome="aborted"}', values: 0x12 1x5}
      - {series: 'sluice_rollouts_total{outcome="finished"}', values: 0+1x18}
      - {series: 'sluice_schedules_failed_total', values: 0x5 1x10}
    alert_rule_test:
      - {alertname: SluiceRolloutStuck, eval_time: 6m}
      - alertname: SluiceRolloutStuck
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A rollout is paused, or has been under way for over a day
              runbook: docs/runbook.md#sluicerolloutstuck
      - {alertname: SluiceRolloutAborted, eval_time: 11m}
      - alertname: SluiceRolloutAborted
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A rollout was aborted
              runbook: docs/runbook.md#sluicerolloutaborted
      - {alertname: SluiceScheduleFailed, eval_time: 4m}
      - alertname: SluiceScheduleFailed
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A scheduled change did not go ahead at its time
              runbook: docs/runbook.md#sluiceschedulefailed

  - name: a slip in the settings is corrected, and another is not
    interval: 1m
    input_series:
      - {series: 'sluice_settings_refused', values: 1x2 0x5 1x10}
    alert_rule_test:
      - {alertname: SluiceSettingsRefused, eval_time: 7m}
      - alertname: SluiceSettingsRefused
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The settings file is not valid, so earlier settings are in effect
              runbook: docs/runbook.md#sluicesettingsrefused
