{{- with .Values.operatorJob }}
{{- if .args }}
{{- $job := dict "root" $ "role" "operatorJob" }}
{{- $idle := include "thumbnails.idleMi" . | fromYaml }}
{{- $neededMi := add $idle.thumbnailService $idle.slot (div (add $.Values.workerRuntime.maxTransformPeakBytes $.Values.workerRuntime.maxSourceBytes) 1048576) }}
{{- $resources := merge (deepCopy .resources) (dict "limits" (dict "memory" (printf "%dMi" $neededMi))) }}
{{- $container := dict "name" "operator" "command" (prepend (toStrings .args) "thumbnails") "resources" $resources }}
apiVersion: batch/v1
kind: Job
{{ include "thumbnails.metadata" $job }}
spec:
  backoffLimit: {{ .backoffLimit }}
  template:
    {{- include "thumbnails.pod" (merge (dict "runsOnce" true "container" $container "claimName" .claimName) $job) | nindent 4 }}
{{- end }}
{{- end }}
