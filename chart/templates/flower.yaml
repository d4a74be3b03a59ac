{{- define "thumbnails.flower.container" -}}
name: flower
command: [thumbnails, flower, --address, 0.0.0.0, --port, "5555"]
ports:
  - {name: http, containerPort: 5555}
resources: {{ toJson .Values.flower.resources }}
readinessProbe:
  httpGet: {path: /healthcheck, port: http}
{{- end -}}

{{- if .Values.flower.enabled -}}
{{- $flower := dict "root" . "role" "flower" -}}
{{ include "thumbnails.deployment" (merge (dict "container" (include "thumbnails.flower.container" . | fromYaml)) $flower) }}
---
apiVersion: v1
kind: Service
{{ include "thumbnails.metadata" $flower }}
spec:
  selector:
    {{- include "thumbnails.selector" $flower | nindent 4 }}
  ports:
    - {name: http, port: 5555, targetPort: http}
{{- end }}
