{{- $containers := dict "thumbnailService" "thumbnail-service" "thumbnailWorker" "thumbnail-worker" }}
{{- range $role := include "thumbnails.roles" . | splitList " " }}
{{- $component := dict "root" $ "role" $role }}
{{- with (get $.Values $role).autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "thumbnails.metadata" $component }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "thumbnails.fullname" $component | quote }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    # One container's CPU, so that an idle sidecar does not dilute it.
    - type: ContainerResource
      containerResource:
        name: cpu
        container: {{ get $containers $role }}
        target:
          type: Utilization
          averageUtilization: {{ .targetCPUUtilizationPercentage }}
  behavior:
    {{- toYaml $.Values.autoscalingBehavior | nindent 4 }}
{{- end }}
{{- end }}
{{- if $.Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "thumbnails.metadata" $component }}
spec:
  maxUnavailable: {{ $.Values.podDisruptionBudget.maxUnavailable }}
  # Workers are not ready while a dependency is down, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "thumbnails.selector" $component | nindent 6 }}
{{- end }}
{{- end }}
