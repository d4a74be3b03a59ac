{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "thumbnails.metadata" (dict "root" $ "role" "thumbnailService" "annotations" .annotations) }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecretName }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        # Everything but /metrics, which needs no token.
        paths:
          {{- range list "/v1alpha" "/health" "/api-docs" "/swagger-ui" "/console" }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "thumbnails.serviceName" $ | quote }}
                port: {name: rest}
          {{- end }}
{{- end }}
{{- end }}
