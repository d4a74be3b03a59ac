{{/*
Names and labels. Each helper takes (dict "root" $ "role" ROLE), where ROLE is a key of the values:
thumbnailService, thumbnailWorker, flower, operatorJob or smokeTest. An in-place upgrade from NVIDIA's chart needs
the names and selectors of the first two exactly as they are here.
*/}}

{{- define "thumbnails.name" -}}
{{- $defaults := dict "thumbnailService" "thumbnail-service" "thumbnailWorker" "thumbnail-task-worker" "flower" "thumbnail-flower" "operatorJob" "thumbnail-operator" "smokeTest" "thumbnail-smoke-test" -}}
{{- (get .root.Values .role).nameOverride | default (get $defaults .role) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "thumbnails.fullname" -}}
{{- $name := include "thumbnails.name" . -}}
{{- $release := .root.Release.Name -}}
{{- $joined := ternary $release (printf "%s-%s" $release $name) (contains $name $release) -}}
{{- (get .root.Values .role).fullnameOverride | default $joined | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "thumbnails.selector" -}}
app.kubernetes.io/name: {{ include "thumbnails.name" . | quote }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- end -}}

{{- define "thumbnails.labels" -}}
{{ include "thumbnails.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
helm.sh/chart: {{ .root.Chart.Name }}-{{ .root.Chart.Version }}
{{- end -}}

{{/* Also takes "name" or "suffix", "labels" and "annotations". */}}
{{- define "thumbnails.metadata" -}}
metadata:
  name: {{ .name | default (print (include "thumbnails.fullname" .) (.suffix | default "")) | quote }}
  labels:
    {{- merge (include "thumbnails.labels" . | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{/* Flower and the Jobs have no account of their own, and so use the API's. */}}
{{- define "thumbnails.serviceAccountName" -}}
{{- $own := dig "serviceAccount" "name" "" (get .root.Values .role) -}}
{{- if and (not $own) (has .role (list "flower" "operatorJob" "smokeTest")) -}}
{{- include "thumbnails.serviceAccountName" (dict "root" .root "role" "thumbnailService") -}}
{{- else -}}
{{- $account := .root.Values.serviceAccount -}}
{{- $own | default $account.name | default (ternary (include "thumbnails.fullname" .) "default" $account.create) -}}
{{- end -}}
{{- end -}}

{{/* The rest take the root context. */}}

{{- define "thumbnails.serviceName" -}}
{{- .Values.service.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* The roles that convert or serve, separated by spaces. */}}
{{- define "thumbnails.roles" -}}
thumbnailService{{ if include "thumbnails.hasWorker" . }} thumbnailWorker{{ end }}
{{- end -}}

{{- define "thumbnails.hasWorker" -}}
{{- if and .Values.thumbnailWorker.enabled (not .Values.synchronousMode) }}true{{ end -}}
{{- end -}}

{{- define "thumbnails.consumesEvents" -}}
{{- if and .Values.notifications.eventConsumer.storageEventQueue.enabled (not .Values.synchronousMode) }}true{{ end -}}
{{- end -}}
