{{- define "thumbnails.worker.container" -}}
name: thumbnail-worker
command: [thumbnails, worker]
ports:
  - {name: health, containerPort: {{ .Values.workerRuntime.healthPort }}}
resources: {{ toJson .Values.thumbnailWorker.resources }}
{{- include "thumbnails.probes" (dict "values" .Values.thumbnailWorker "port" "health") }}
{{- end -}}

{{- if include "thumbnails.hasWorker" . -}}
{{ include "thumbnails.deployment" (dict "root" . "role" "thumbnailWorker" "container" (include "thumbnails.worker.container" . | fromYaml)) }}
{{- end }}
