{{- if .Values.serviceAccount.create }}
{{- $created := list }}
{{- range include "thumbnails.roles" . | splitList " " }}
{{- $name := include "thumbnails.serviceAccountName" (dict "root" $ "role" .) }}
{{- if not (has $name $created) }}
{{- $created = append $created $name }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "thumbnails.metadata" (dict "root" $ "role" . "name" $name "annotations" $.Values.serviceAccount.annotations) }}
automountServiceAccountToken: {{ $.Values.serviceAccount.automount }}
{{- end }}
{{- end }}
{{- end }}
