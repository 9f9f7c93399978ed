# Prometheus alert rules for a Daybook backend that is scraped under the job name "daybook".
groups:
  - name: daybook
    rules:
      - alert: DaybookDown
        expr: up{job="daybook"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The backend does not answer, or is still recovering. Running jobs go on.
      - alert: DaybookDegraded
        expr: daybook_degraded == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The disk is full, a plugin is failing or the group has no majority. See daybook status.
      - alert: DaybookReplicaDown
        expr: daybook_replica_reachable == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The member {{ $labels.member }} does not answer. Start its replica, or replace it."
      - alert: DaybookDiskLow
        expr: daybook_journal_free_bytes < 1e9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Less than 1 GB is left for the journal. Free some, or set its retention.
      - alert: DaybookSlowSyncs
        expr: histogram_quantile(0.99, rate(daybook_journal_sync_seconds_bucket[5m])) > 0.3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The journal's disk is slow, and every submission waits for it.
      - alert: DaybookNodesDown
        expr: daybook_nodes{state="down"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} node(s) are down. See daybook resource list."
      - alert: DaybookNodesDrained
        expr: daybook_nodes{state="drained"} > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} node(s) have been drained for hours. See why in daybook resource list."
      - alert: DaybookJobsAwaitPriority
        expr: sum without (queue) (daybook_jobs{state="priority"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Jobs are waiting for the priority plugin.
