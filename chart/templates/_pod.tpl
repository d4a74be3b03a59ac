{{/*
The pod template of every role. Takes "root", "role" and "container": the main container's own fields.
With "runsOnce" it is a Job's pod, and with "claimName" it gets that volume at /data.
*/}}
{{- define "thumbnails.pod" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .role -}}
{{- $identity := $values.serviceIdentity -}}
{{- $volumes := $values.volumes | default list -}}
{{- $mounts := $values.volumeMounts | default list -}}
{{- $sidecars := list -}}

{{- /* The root filesystem is read-only. */ -}}
{{- if not (contains "\"mountPath\":\"/tmp\"" (toJson $mounts)) -}}
{{- $volumes = append $volumes (dict "name" "scratch" "emptyDir" dict) -}}
{{- $mounts = append $mounts (dict "name" "scratch" "mountPath" "/tmp") -}}
{{- end -}}

{{- with .claimName -}}
{{- $volumes = append $volumes (dict "name" "data" "persistentVolumeClaim" (dict "claimName" .)) -}}
{{- $mounts = append $mounts (dict "name" "data" "mountPath" "/data") -}}
{{- end -}}

{{- if $identity.clientCredentials.enabled -}}
{{- $secret := $identity.clientCredentials.clientSecretRef -}}
{{- $source := dict "secretName" $secret.name "items" (list (dict "key" $secret.key "path" $secret.key)) -}}
{{- $volumes = append $volumes (dict "name" "client-secret" "secret" $source) -}}
{{- $mounts = append $mounts (dict "name" "client-secret" "mountPath" "/etc/secrets" "readOnly" true) -}}
{{- else -}}
{{- $shared := dict "name" "access-token" "mountPath" "/etc/secrets/access-token" -}}
{{- $volumes = append $volumes (dict "name" $shared.name "emptyDir" (dict "medium" "Memory" "sizeLimit" "4Mi")) -}}
{{- $mounts = append $mounts (merge (dict "readOnly" true) $shared) -}}
{{- $sidecar := merge (deepCopy $identity.accessTokenFile.provisionerSidecar.container) (dict "name" "token-provisioner") -}}
{{- $sidecarMounts := list $shared -}}
{{- range $sidecar.volumeMounts -}}
{{- if ne (clean .mountPath) $shared.mountPath }}{{ $sidecarMounts = append $sidecarMounts . }}{{ end -}}
{{- end -}}
{{- $sidecars = list (set $sidecar "volumeMounts" $sidecarMounts) -}}
{{- end -}}

{{- $image := merge (deepCopy ($own.image | default dict)) $values.thumbnailService.image -}}
{{- $repository := $values.image.repository | default $image.repository -}}
{{- $tag := $values.image.tag | default $image.tag | default .root.Chart.AppVersion -}}
{{- $container := deepCopy .container -}}
{{- $_ := set $container "image" (print $repository ":" (include "thumbnails.text" $tag)) -}}
{{- $_ = set $container "imagePullPolicy" $values.image.pullPolicy -}}
{{- $_ = set $container "securityContext" $values.securityContext -}}
{{- $_ = set $container "env" (include "thumbnails.env" . | fromYamlArray) -}}
{{- $_ = set $container "volumeMounts" $mounts -}}

metadata:
  labels:
    {{- merge (include "thumbnails.labels" . | fromYaml) ($own.podLabels | default dict) ($values.podLabels | default dict) | toYaml | nindent 4 }}
  {{- with merge dict ($own.podAnnotations | default dict) ($values.podAnnotations | default dict) }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "thumbnails.serviceAccountName" . | quote }}
  automountServiceAccountToken: {{ $values.serviceAccount.automount }}
  enableServiceLinks: false
  {{- with $own.terminationGracePeriodSeconds }}
  terminationGracePeriodSeconds: {{ . }}
  {{- end }}
  {{- range $field, $value := dict "imagePullSecrets" $values.image.pullSecrets "securityContext" $values.podSecurityContext "nodeSelector" $values.nodeSelector "tolerations" $values.tolerations "affinity" $values.affinity "volumes" $volumes }}
  {{- if $value }}
  {{ $field }}:
    {{- toYaml $value | nindent 4 }}
  {{- end }}
  {{- end }}
  {{- if .runsOnce }}
  restartPolicy: Never
  {{- range $sidecars }}
  # As a native sidecar (Kubernetes 1.29) it ends with the main container, so that the Job can finish.
  initContainers:
    {{- list (set . "restartPolicy" "Always") | toYaml | nindent 4 }}
  {{- end }}
  {{- $sidecars = list }}
  {{- end }}
  containers:
    {{- prepend $sidecars $container | toYaml | nindent 4 }}
{{- end -}}

{{/* Takes what thumbnails.pod takes. */}}
{{- define "thumbnails.deployment" -}}
{{- $own := get .root.Values .role -}}
apiVersion: apps/v1
kind: Deployment
{{ include "thumbnails.metadata" . }}
spec:
  {{- if not (dig "autoscaling" "enabled" false $own) }}
  replicas: {{ dig "replicaCount" 1 $own }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "thumbnails.selector" . | nindent 6 }}
  template:
    {{- include "thumbnails.pod" . | nindent 4 }}
{{- end -}}

{{/* Takes a role's values and the name of its one HTTP port. The API's values say httpGet.path, the worker's path. */}}
{{- define "thumbnails.probes" -}}
{{- range $kind, $probe := pick .values "startupProbe" "livenessProbe" "readinessProbe" }}
{{- if $probe.enabled }}
{{- $httpGet := merge (dict "port" $.port) ($probe.httpGet | default dict) (pick $probe "path") }}
{{ $kind }}: {{ merge (dict "httpGet" $httpGet) (omit $probe "enabled" "path" "port" "httpGet") | toJson }}
{{- end }}
{{- end }}
{{- end -}}
