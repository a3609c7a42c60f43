# Prometheus alert rules for `firn serve`. They expect the scrape job to be named "firn".
# The label id_namespace names a namespace; most series of the default one have none.
groups:
  - name: firn
    rules:
      - alert: FirnDown
        expr: up{job="firn"} == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      # With no target there is no `up` either, so no other rule could fire.
      - alert: FirnNoTargets
        expr: absent(up{job="firn"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Prometheus knows of no firn node. Check the fleet and its service discovery.

      - alert: FirnNotReady
        expr: firn_ready == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot issue ids. Its /readyz says why."

      - alert: FirnNoNodeReady
        expr: max by (job, id_namespace) (firn_ready) == 0 or max by (job) (up{job="firn"}) == 0
        for: 15s
        labels: { severity: critical }
        annotations:
          summary: No node can issue ids. Run `firn doctor` on one.

      # It may clear between two scrapes, so this watches the count of times raised.
      - alert: FirnStoreRegressed
        expr: increase(firn_alarms_raised_total{alarm="store_regressed"}[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: The store forgot a write. Ids go on; find out why, and check the sequences.

      - alert: FirnTwoStores
        expr: count by (job, id_namespace) (count by (job, id_namespace, store_id) (firn_store_info)) > 1
        labels: { severity: critical }
        annotations:
          summary: "The nodes of {{ $labels.id_namespace }} use different stores, so ids may repeat."

      # These may be raised before the first scrape, which no increase would show.
      - alert: FirnStoreInDoubt
        expr: >-
          firn_alarm{alarm=~"store_changed|store_split"} == 1
          or increase(firn_alarms_raised_total{alarm=~"store_changed|store_split"}[1h]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.alarm }} on {{ $labels.instance }}: it may not be using the right store. Run `firn doctor` there."

      - alert: FirnInvariantBroken
        expr: firn_alarm{alarm="invariant_broken"} == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} found its state impossible. Keep its log, and restart it."

      - alert: FirnReloadFailed
        expr: firn_reload_failed == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused its new settings. Its log says why."

      - alert: FirnWorkerLost
        expr: increase(firn_alarms_raised_total{alarm="worker_lost"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Another process took a worker number from {{ $labels.instance }}."

      - alert: FirnClockWrong
        expr: firn_alarm{alarm=~"clock_.*"} == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.alarm }} on {{ $labels.instance }}. Check its time service."

      - alert: FirnRenewalOverdue
        expr: firn_alarm{alarm="renewal_overdue"} == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its store, and stops when its window ends."

      - alert: FirnPoolHalfTaken
        expr: max by (job, id_namespace) (firn_alarm{alarm="pool_filling"}) == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Over half the worker numbers are taken. The fleet could not crash and return at once.

      - alert: FirnStoreFilling
        expr: max by (job) (firn_alarm{alarm="store_filling"}) == 1
        labels: { severity: warning }
        annotations:
          summary: The store is near its quota, at which it refuses every write. Compact it.

      - alert: FirnStoreMayHaveForgotten
        expr: firn_alarm{alarm="store_in_doubt"} == 1
        labels: { severity: critical }
        annotations:
          summary: "Sequences on {{ $labels.instance }} wait for an operator. Its log says what to run."

      - alert: FirnCallerOverLimit
        expr: sum by (job, id_namespace, route) (rate(firn_http_requests_total{code="429"}[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A caller has had its share of {{ $labels.route }}, and is being refused."

      - alert: FirnLayoutEnding
        expr: min by (job, id_namespace) (firn_layout_time_left_seconds) < 365 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The layout's time field is full in {{ $value | humanizeDuration }}."

      - alert: FirnSequenceEnding
        expr: min by (job, id_namespace, sequence) (firn_sequence_time_left_seconds) < 30 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.sequence }} reaches its maximum in {{ $value | humanizeDuration }}."

      - alert: FirnSequenceNotReady
        expr: firn_sequence_ready == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has no numbers of {{ $labels.sequence }} and gets none."

      - alert: FirnRefusingConnections
        expr: increase(firn_http_connections_refused_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is at max_connections."

      - alert: FirnWebhookFailing
        expr: increase(firn_webhook_failures_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Alarms from {{ $labels.instance }} do not reach alarm_webhook."
