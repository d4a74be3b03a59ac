{{- define "thumbnails.smokeTest.container" -}}
name: smoke-test
command:
  - thumbnails
  - smoke-test
  - --wait-retries={{ .waitRetries }}
  - --wait-interval={{ .waitInterval }}
  - --request-timeout={{ .requestTimeout }}
  - {{ quote .sourceFile }}
resources: {{ toJson .resources }}
{{- end -}}

{{- with .Values.smokeTest }}
{{- if .enabled }}
{{- $test := dict "root" $ "role" "smokeTest" }}
apiVersion: batch/v1
kind: Job
{{ include "thumbnails.metadata" (merge (dict "annotations" (dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation")) $test) }}
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: {{ .ttlSecondsAfterFinished }}
  template:
    {{- include "thumbnails.pod" (merge (dict "runsOnce" true "container" (include "thumbnails.smokeTest.container" . | fromYaml)) $test) | nindent 4 }}
{{- end }}
{{- end }}
