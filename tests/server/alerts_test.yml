rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'firn_ready{job="firn",instance="a"}', values: 1 1 0 0 0 0 0 0 0 }
      - { series: 'firn_ready{job="firn",instance="b"}', values: 1 1 1 1 1 1 0 0 0 }
      - { series: 'up{job="firn",instance="a"}', values: 1x8 }
      - series: 'firn_alarms_raised_total{job="firn",instance="a",alarm="store_regressed"}'
        values: 0 0 0 0 0 0 0 1 1
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS)
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - { labels: '{alertname="FirnNotReady",instance="a"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - { labels: '{alertname="FirnNotReady"}', value: 2 }
          - { labels: '{alertname="FirnNoNodeReady"}', value: 1 }
          - { labels: '{alertname="FirnStoreRegressed"}', value: 1 }

  - name: no target at all
    interval: 1m
    input_series:
      - { series: 'up{job="firn",instance="a"}', values: 1 1 stale }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="FirnNoTargets"}', value: 1 }

  - name: one namespace in trouble beside a sound one
    interval: 1m
    input_series:
      - { series: 'up{job="firn",instance="a"}', values: 1x4 }
      - { series: 'firn_ready{job="firn",instance="a"}', values: 1x4 }
      - { series: 'firn_ready{job="firn",instance="a",id_namespace="shop"}', values: 0x4 }
      - { series: 'firn_store_info{job="firn",instance="a",id_namespace="default",store_id="1"}', values: 1x4 }
      - { series: 'firn_store_info{job="firn",instance="b",id_namespace="default",store_id="1"}', values: 1x4 }
      - { series: 'firn_store_info{job="firn",instance="a",id_namespace="shop",store_id="1"}', values: 1x4 }
      - { series: 'firn_store_info{job="firn",instance="c",id_namespace="shop",store_id="2"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="a",id_namespace="shop",alarm="store_changed"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="a",id_namespace="shop",alarm="store_split"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="a",id_namespace="shop",alarm="invariant_broken"}', values: 1x4 }
      - { series: 'firn_reload_failed{job="firn",instance="a"}', values: 1x4 }
    promql_expr_test:
      - expr: count by (alertname, id_namespace) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="FirnNotReady",id_namespace="shop"}', value: 1 }
          - { labels: '{alertname="FirnNoNodeReady",id_namespace="shop"}', value: 1 }
          - { labels: '{alertname="FirnTwoStores",id_namespace="shop"}', value: 1 }
          - { labels: '{alertname="FirnStoreInDoubt",id_namespace="shop"}', value: 2 }
          - { labels: '{alertname="FirnInvariantBroken",id_namespace="shop"}', value: 1 }
          - { labels: '{alertname="FirnReloadFailed"}', value: 1 }

  - name: things that are running out
    interval: 1m
    input_series:
      - { series: 'up{job="firn",instance="a"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="a",alarm="pool_filling"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="b",alarm="pool_filling"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="a",alarm="store_filling"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="a",alarm="store_in_doubt"}', values: 1x4 }
      - { series: 'firn_alarm{job="firn",instance="b",alarm="store_in_doubt"}', values: 0 1 0 0 0 }
      - { series: 'firn_http_requests_total{job="firn",route="claim",code="429"}', values: 1+5x4 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="FirnPoolHalfTaken"}', value: 1 }
          - { labels: '{alertname="FirnStoreFilling"}', value: 1 }
          - { labels: '{alertname="FirnStoreMayHaveForgotten"}', value: 1 }
          - { labels: '{alertname="FirnCallerOverLimit"}', value: 1 }
