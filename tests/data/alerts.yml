# SPDX-License-Identifier: GPL-2.0
#
# For promtool. Each rule must fire for the host "bad", and not for "good".
rule_files:
  - ../../tools/zenpmu/metrics/alerts.yml
tests:
  - interval: 1m
    input_series:
      - series: 'zenpmu_dropped_total{reason="unread",host="bad"}'
        values: 0x20 5x20
      - series: 'zenpmu_dropped_total{reason="unread",host="good"}'
        values: 7x40
      - series: 'zenpmu_dropped_total{reason="no_ring",host="bad"}'
        values: 0x40
      - series: 'zenpmu_dropped_total{reason="no_ring",host="good"}'
        values: 0+9x40
    alert_rule_test:
      - alertname: ZenpmuLosesSamples
        eval_time: 25m
        exp_alerts:
          - exp_labels: {host: bad, severity: warning}
            exp_annotations:
              summary: A profiler has lost samples. Run zenpmu verify on its recording.
  - interval: 1m
    input_series:
      - series: 'zenpmu_merged_total{host="bad"}'
        values: 0+20x40
      - series: 'zenpmu_merged_total{host="good"}'
        values: 0+5x40
      - series: 'zenpmu_accepted_total{host="bad"}'
        values: 0+100x40
      - series: 'zenpmu_accepted_total{host="good"}'
        values: 0+100x40
    alert_rule_test:
      - alertname: ZenpmuMergesSamples
        eval_time: 25m
        exp_alerts:
          - exp_labels: {host: bad, severity: info}
            exp_annotations:
              summary: Over a tenth of the samples are merged. A profiler stalls for long, or its ring is small.
  - interval: 1m
    input_series:
      - series: 'zenpmu_queued{host="bad"}'
        values: 9x40
      - series: 'zenpmu_queued{host="good"}'
        values: 0x20 9x20
    alert_rule_test:
      - alertname: ZenpmuReaderIsStuck
        eval_time: 25m
        exp_alerts:
          - exp_labels: {host: bad, severity: warning}
            exp_annotations:
              summary: Samples have been waiting for a quarter of an hour. A profiler is stopped.
  - interval: 1m
    input_series:
      - series: 'zenpmu_watchdog_enabled{host="bad"}'
        values: 1x40
      - series: 'zenpmu_watchdog_enabled{host="good"}'
        values: 0x40
      - series: 'zenpmu_watchdog_alive{host="bad"}'
        values: 0x40
      - series: 'zenpmu_watchdog_alive{host="good"}'
        values: 0x40
    alert_rule_test:
      - alertname: ZenpmuWatchdogIsDead
        eval_time: 25m
        exp_alerts:
          - exp_labels: {host: bad, severity: critical}
            exp_annotations:
              summary: The NMI watchdog is on but has no counter. Run zenpmu doctor.
  - interval: 1m
    input_series:
      - series: 'zenpmu_adopt{setting="all",host="bad"}'
        values: 1x40
      - series: 'zenpmu_adopt{setting="all",host="good"}'
        values: 1x40
      - series: 'zenpmu_adopt_in_force{setting="all",host="bad"}'
        values: 0x40
      - series: 'zenpmu_adopt_in_force{setting="all",host="good"}'
        values: 0x10 1x30
    alert_rule_test:
      - alertname: ZenpmuAdoptionIsNotInForce
        eval_time: 35m
        exp_alerts:
          - exp_labels: {host: bad, severity: info, setting: all}
            exp_annotations:
              summary: The adopt setting is held up. zenpmu adopt says by whom.
  - interval: 1m
    input_series:
      - series: 'zenpmu_repaired_total{host="bad"}'
        values: 0x20 1x20
      - series: 'zenpmu_repaired_total{host="good"}'
        values: 1x40
    alert_rule_test:
      - alertname: ZenpmuPmuIsFaulty
        eval_time: 25m
        exp_alerts:
          - exp_labels: {host: bad, severity: warning}
            exp_annotations:
              summary: Something else has written to the counters, or they stopped. See dmesg.
  - interval: 1m
    input_series:
      - series: 'node_textfile_mtime_seconds{file="zenpmu.prom",host="bad"}'
        values: 0x40
      - series: 'node_textfile_mtime_seconds{file="zenpmu.prom",host="good"}'
        values: 0+60x40
    alert_rule_test:
      - alertname: ZenpmuMetricsAreStale
        eval_time: 25m
        exp_alerts:
          - exp_labels: {host: bad, severity: warning, file: zenpmu.prom}
            exp_annotations:
              summary: zenpmu-metrics.timer has not written for ten minutes.
