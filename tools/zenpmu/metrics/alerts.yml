# SPDX-License-Identifier: GPL-2.0
#
# Prometheus alert rules for what "zenpmu metrics" writes. An event with no ring,
# as a signal-driven profiler has, drops by design and raises none.
groups:
  - name: zenpmu
    rules:
      - alert: ZenpmuLosesSamples
        expr: sum without (reason) (increase(zenpmu_dropped_total{reason!="no_ring"}[10m])) > 0
        labels:
          severity: warning
        annotations:
          summary: A profiler has lost samples. Run zenpmu verify on its recording.
      - alert: ZenpmuMergesSamples
        expr: increase(zenpmu_merged_total[10m]) > 0.1 * increase(zenpmu_accepted_total[10m])
        labels:
          severity: info
        annotations:
          summary: Over a tenth of the samples are merged. A profiler stalls for long, or its ring is small.
      - alert: ZenpmuReaderIsStuck
        expr: zenpmu_queued > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Samples have been waiting for a quarter of an hour. A profiler is stopped.
      - alert: ZenpmuWatchdogIsDead
        expr: zenpmu_watchdog_enabled > zenpmu_watchdog_alive
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The NMI watchdog is on but has no counter. Run zenpmu doctor.
      - alert: ZenpmuAdoptionIsNotInForce
        expr: zenpmu_adopt > zenpmu_adopt_in_force
        for: 30m
        labels:
          severity: info
        annotations:
          summary: The adopt setting is held up. zenpmu adopt says by whom.
      - alert: ZenpmuPmuIsFaulty
        expr: increase(zenpmu_repaired_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Something else has written to the counters, or they stopped. See dmesg.
      - alert: ZenpmuMetricsAreStale
        expr: time() - node_textfile_mtime_seconds{file=~".*zenpmu.prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: zenpmu-metrics.timer has not written for ten minutes.
