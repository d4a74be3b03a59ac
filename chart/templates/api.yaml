{{- include "thumbnails.refuse" . -}}

{{- define "thumbnails.api.container" -}}
name: thumbnail-service
command: [thumbnails, api]
ports:
  - {name: rest, containerPort: {{ .Values.service.restPort }}}
  - {name: grpc, containerPort: {{ .Values.service.grpcPort }}}
resources: {{ include "thumbnails.apiResources" . }}
{{- include "thumbnails.probes" (dict "values" .Values.thumbnailService "port" "rest") }}
{{- end -}}

{{- $api := dict "root" . "role" "thumbnailService" -}}
{{ include "thumbnails.deployment" (merge (dict "container" (include "thumbnails.api.container" . | fromYaml)) $api) }}
---
{{- $service := .Values.service }}
{{- $annotations := merge (deepCopy ($service.annotations | default dict)) (dict "discovery.omniverse.nvidia.com/enabled" "true") }}
apiVersion: v1
kind: Service
{{ include "thumbnails.metadata" (merge (dict "name" (include "thumbnails.serviceName" .) "annotations" $annotations) $api) }}
spec:
  type: {{ $service.type }}
  selector:
    {{- include "thumbnails.selector" $api | nindent 4 }}
  ports:
    {{- range $name := list "rest" "grpc" }}
    - name: {{ $name }}
      port: {{ get $service (print $name "Port") }}
      targetPort: {{ get $service (print $name "Port") }}
      {{- if ne $service.type "ClusterIP" }}
      {{- with get $service (print $name "NodePort") }}
      nodePort: {{ . }}
      {{- end }}
      {{- end }}
    {{- end }}
