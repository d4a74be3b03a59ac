groups:
  - name: thumbnails
    rules:
      - alert: ThumbnailWorkersPaused
        expr: max by (namespace) (thumbnail_worker_dependency_paused) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Workers have stopped because Storage, the API or the token source is down.
          description: The queue keeps the work for 24 hours. `thumbnails doctor` says which dependency it is.
      - alert: ThumbnailEventsAreNotConsumed
        expr: max by (namespace) (thumbnail_api_consumer_ready) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No API pod is consuming storage events, so new files get no thumbnails.
          description: The queue keeps the events for 24 hours. `thumbnails doctor` checks each endpoint and grant.
      - alert: ThumbnailApiErrors
        expr: |
          sum by (namespace) (rate(http_server_request_count_total{app="thumbnails", http_response_status_code=~"5.."}[5m]))
            / sum by (namespace) (rate(http_server_request_count_total{app="thumbnails", http_route=~"/v1alpha/.*"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of REST calls fail on the server's side.
      - alert: ThumbnailQueueIsSlow
        expr: |
          histogram_quantile(0.9, sum by (namespace, le) (rate(thumbnail_worker_queue_lag_seconds_bucket[10m]))) > 300
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Work waits more than five minutes for a worker.
          description: Raise thumbnailWorker.autoscaling.maxReplicas, or slow down a running backfill.
      - alert: ThumbnailRetriesPersist
        expr: sum by (namespace) (rate(thumbnail_worker_outcomes_total{outcome="retryable_failure"}[3m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Some work keeps failing, and is about to be dead-lettered.
          description: Search the workers' logs for "Retryable failure", then see `thumbnails dead-letters list`.
      - alert: ThumbnailWorkIsRefused
        expr: |
          sum by (namespace) (rate(thumbnail_worker_outcomes_total{outcome="permanent_failure"}[30m]))
            / sum by (namespace) (rate(thumbnail_worker_outcomes_total[30m])) > 0.25
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: More than a quarter of the work fails for good.
          description: Look for a missing grant or a low bound. Once it is fixed, run `thumbnails backfill`.
      - alert: ThumbnailBlobsOrphaned
        expr: sum by (namespace) (increase(thumbnail_worker_orphaned_blobs_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Thumbnails were uploaded, but their association was refused.
          description: The service identity probably lacks metadata write on the source or the destination.
      - alert: ThumbnailStreamKeepsBreaking
        expr: sum by (namespace, pod) (increase(thumbnail_worker_session_ends_total{cause="interrupted"}[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: A worker cannot keep its stream to the broker open.
          description: Each break costs the messages that it held one of their 11 deliveries.
      - alert: ThumbnailPodIsDown
        expr: up{app="thumbnails"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A pod of the thumbnail service does not answer on /metrics.
