{{- $monitoring := .Values.monitoring }}
{{- $api := dict "root" . "role" "thumbnailService" "labels" $monitoring.labels }}
{{- if $monitoring.podMonitor.enabled }}
{{- $ports := dict "thumbnailService" "rest" "thumbnailWorker" "health" }}
{{- range include "thumbnails.roles" . | splitList " " }}
{{- $component := dict "root" $ "role" . "labels" $monitoring.labels }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "thumbnails.metadata" $component }}
spec:
  selector:
    matchLabels:
      {{- include "thumbnails.selector" $component | nindent 6 }}
  podMetricsEndpoints:
    - port: {{ get $ports . }}
      path: /metrics
      interval: {{ $monitoring.podMonitor.interval }}
      # Other services use the same standard HTTP metric names; the dashboard and alerts select by this label.
      relabelings:
        - {targetLabel: app, replacement: thumbnails}
{{- end }}
{{- end }}
{{- if $monitoring.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "thumbnails.metadata" $api }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "thumbnails.metadata" (merge (dict "suffix" "-dashboard" "labels" (dict "grafana_dashboard" "1")) $api) }}
data:
  thumbnails.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
