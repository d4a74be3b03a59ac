{{- $proxy := .Values.httpProxy }}
{{- if $proxy.enabled }}
{{- $api := dict "root" . "role" "thumbnailService" }}
{{- $host := printf "%s.%s" $proxy.fqdn.host $proxy.fqdn.domain }}
{{- $secret := $proxy.tls.secretName | default (print "tls-cert-" (include "thumbnails.fullname" $api)) }}
{{- $base := trimSuffix "/" $proxy.path }}
{{- range $protocol := list "rest" "grpc" }}
{{- $isRest := eq $protocol "rest" }}
{{- $own := merge (deepCopy (get $proxy $protocol | default dict)) (pick $proxy "annotations" "timeoutPolicy") }}
---
apiVersion: projectcontour.io/v1
kind: HTTPProxy
{{ include "thumbnails.metadata" (merge (dict "suffix" (ternary "" "-grpc" $isRest) "annotations" $own.annotations) $api) }}
spec:
  virtualhost:
    fqdn: {{ ternary $host (print "grpc." $host) $isRest | quote }}
    {{- if $proxy.tls.enabled }}
    tls:
      secretName: {{ $secret | quote }}
    {{- end }}
    {{- with $proxy.corsPolicy }}
    corsPolicy:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- with $proxy.authExtension }}
    {{- if .enabled }}
    authorization:
      responseTimeout: {{ .responseTimeout }}
      extensionRef:
        name: {{ .extensionRef.name | quote }}
        namespace: {{ .extensionRef.namespace | default $.Release.Namespace | quote }}
    {{- end }}
    {{- end }}
  routes:
    - conditions:
        - prefix: {{ ternary (print $base "/") "/" $isRest | quote }}
      {{- if and $isRest $base }}
      pathRewritePolicy:
        replacePrefix:
          - replacement: /
      {{- end }}
      {{- with $own.timeoutPolicy }}
      timeoutPolicy:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      services:
        - name: {{ include "thumbnails.serviceName" $ | quote }}
          port: {{ get $.Values.service (print $protocol "Port") }}
          {{- if not $isRest }}
          protocol: h2c
          {{- end }}
    {{- if $isRest }}
    # Metrics need no token, so they stay inside the cluster.
    - conditions:
        - prefix: {{ print $base "/metrics" | quote }}
      directResponsePolicy:
        statusCode: 404
    {{- end }}
{{- end }}
{{- if and $proxy.tls.enabled $proxy.tls.certManager.enabled }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "thumbnails.metadata" $api }}
spec:
  secretName: {{ $secret | quote }}
  dnsNames: {{ list $host (print "grpc." $host) | toJson }}
  issuerRef:
    {{- toYaml $proxy.tls.certManager.issuerRef | nindent 4 }}
{{- end }}
{{- end }}
