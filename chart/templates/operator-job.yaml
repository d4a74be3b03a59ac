{{- with .Values.operatorJob }}
{{- if .args }}
{{- $job := dict "root" $ "role" "operatorJob" }}
{{- $container := dict "name" "operator" "command" (prepend (toStrings .args) "thumbnails") "resources" .resources }}
apiVersion: batch/v1
kind: Job
{{ include "thumbnails.metadata" $job }}
spec:
  backoffLimit: {{ .backoffLimit }}
  template:
    {{- include "thumbnails.pod" (merge (dict "runsOnce" true "container" $container "claimName" .claimName) $job) | nindent 4 }}
{{- end }}
{{- end }}
