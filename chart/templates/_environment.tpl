{{/* Environment variables, as YAML maps. A variable whose value is empty is left out. */}}

{{/* A value as a variable's text. Helm reads YAML numbers as floats, and would print 6.7108864e+07. */}}
{{- define "thumbnails.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end -}}

{{/* A list, or one bare string, as a sorted comma list without blanks. */}}
{{- define "thumbnails.commaList" -}}
{{- $entries := list -}}
{{- range . | default list | join "," | splitList "," }}{{ $entries = append $entries (trim .) }}{{ end -}}
{{- $entries | compact | uniq | sortAlpha | join "," -}}
{{- end -}}

{{- define "thumbnails.env.identity" -}}
{{- with .Values.serviceIdentity.clientCredentials }}
ENABLE_CLIENT_CREDENTIALS: {{ .enabled }}
{{- if .enabled }}
CLIENT_CREDENTIALS_OPENID_CONFIGURATION: {{ toJson .openIdConfigurationUri }}
CLIENT_ID: {{ toJson .clientId }}
CLIENT_SCOPE: {{ toJson .clientScope }}
CLIENT_SECRET_FILE: /etc/secrets/{{ .clientSecretRef.key }}
CLIENT_CREDENTIALS_EXTRA_HEADERS: {{ toJson .extraHeaders }}
CLIENT_CREDENTIALS_EXTRA_BODY_PARAMS: {{ toJson .extraBodyParams }}
{{- end }}
{{- end }}
{{- with .Values.serviceIdentity.accessTokenFile }}
ENABLE_ACCESS_TOKEN_FILE: {{ .enabled }}
{{- if .enabled }}
ACCESS_TOKEN_FILE_PATH: {{ toJson .path }}
ACCESS_TOKEN_FILE_POLL_INTERVAL: {{ toJson .pollInterval }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "thumbnails.env.telemetry" -}}
{{- with .Values.observability }}
{{- $traces := and .tracing.enabled .tracing.endpoint.grpc }}
{{- $metrics := and .metrics.enabled .metrics.endpoint.grpc }}
# Under NVIDIA's name, so that either RUST_LOG or LOG_LEVEL in extraVars overrides it.
RUST_LOG: {{ toJson .logging.level }}
OTEL_TRACES_EXPORTER: {{ if $traces }}otlp{{ else }}none{{ end }}
OTEL_METRICS_EXPORTER: {{ if $metrics }}otlp{{ else }}none{{ end }}
{{- if $traces }}
OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: {{ toJson $traces }}
OTEL_TRACES_SAMPLER: parentbased_traceidratio
OTEL_TRACES_SAMPLER_ARG: {{ toJson .tracing.samplingRatio }}
{{- end }}
{{- if $metrics }}
OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: {{ toJson $metrics }}
{{- end }}
{{- if or $traces $metrics }}
POD_NAME: {valueFrom: {fieldRef: {fieldPath: metadata.name}}}
OTEL_RESOURCE_ATTRIBUTES: {{ list "service.instance.id=$(POD_NAME)" .resourceAttributes | compact | join "," | toJson }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "thumbnails.env.notifications" -}}
{{- with .Values.notifications }}
NOTIFICATIONS_EVENT_CONSUMER_ENDPOINT: {{ toJson .eventConsumer.endpoint }}
NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES: {{ include "thumbnails.commaList" .eventConsumer.resourcePrefixes | toJson }}
{{- end }}
STREAM_TIMEOUT_SECS: {{ toJson .Values.streaming.streamTimeoutSecs }}
MAX_RECONNECT_BACKOFF_SECONDS: {{ toJson .Values.streaming.maxReconnectBackoffSecs }}
{{- end -}}

{{- define "thumbnails.env.inspection" -}}
{{- if or .Values.inspection.enabled .Values.flower.enabled }}
ENABLE_TASK_INSPECTION: true
TASK_INSPECTION_ALLOWED_PRINCIPALS: {{ include "thumbnails.commaList" .Values.inspection.allowedPrincipals | toJson }}
NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT: {{ toJson .Values.notifications.eventAggregation.endpoint }}
{{- end }}
{{- end -}}

{{/* The API gets these too: it converts in synchronous mode, and `thumbnails doctor` runs in its pods. */}}
{{- define "thumbnails.env.conversion" -}}
{{- with .Values.workerRuntime }}
MAX_CONCURRENT_CONVERSIONS: {{ toJson .maxConcurrentConversions }}
MAX_SOURCE_BYTES: {{ toJson .maxSourceBytes }}
MAX_DECODED_PIXELS: {{ toJson .maxDecodedPixels }}
MAX_TRANSFORM_PEAK_BYTES: {{ toJson .maxTransformPeakBytes }}
CONVERSION_TIME_LIMIT: {{ toJson .conversionTimeLimit }}
{{- end }}
THUMBNAIL_EXTRA_FORMATS: {{ include "thumbnails.commaList" .Values.thumbnailExtraFormats | toJson }}
WEBP_LOSSY: {{ toJson .Values.thumbnailConfig.webpLossy }}
{{- end -}}

{{- define "thumbnails.env.thumbnailService" -}}
{{ include "thumbnails.env.telemetry" . }}
{{ include "thumbnails.env.conversion" . }}
PORT: {{ .Values.service.restPort }}
GRPC_PORT: 0.0.0.0:{{ .Values.service.grpcPort }}
STORAGE_GRPC_ENDPOINT: {{ toJson .Values.storage.endpoint }}
THUMBNAIL_PATH_TEMPLATE: {{ toJson .Values.thumbnailPathTemplate }}
THUMBNAIL_PREVIOUS_PATH_TEMPLATES: {{ include "thumbnails.commaList" .Values.thumbnailPreviousPathTemplates | toJson }}
THUMBNAIL_SIZES: {{ toJson .Values.thumbnailSizes }}
{{- with .Values.thumbnailConfig }}
THUMBNAIL_ENCODING_FORMAT: {{ toJson .encodingFormat }}
THUMBNAIL_TRANSFORM_TYPE: {{ toJson .transformType }}
THUMBNAIL_CROP_STRATEGY: {{ toJson .cropStrategy }}
THUMBNAIL_QUALITY: {{ toJson .quality }}
THUMBNAIL_PRESERVE_ASPECT_RATIO: {{ toJson .preserveAspectRatio }}
{{- end }}
ENABLE_CONSOLE: {{ .Values.console.enabled }}
CONSOLE_FLOWER_URL: {{ toJson .Values.console.flowerUrl }}
DISABLE_EVENT_CONSUMPTION: {{ not (include "thumbnails.consumesEvents" .) }}
{{- if .Values.synchronousMode }}
SYNCHRONOUS_MODE: true
{{- else }}
{{ include "thumbnails.env.notifications" . }}
EVENT_PROCESSING_MAX_CONCURRENT: {{ toJson .Values.streaming.maxConcurrent }}
{{- if .Values.notifications.eventAggregation.enabled }}
NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT: {{ toJson .Values.notifications.eventAggregation.endpoint }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "thumbnails.env.thumbnailWorker" -}}
{{ include "thumbnails.env.telemetry" . }}
{{ include "thumbnails.env.conversion" . }}
{{ include "thumbnails.env.notifications" . }}
{{ include "thumbnails.env.inspection" . }}
STORAGE_GRPC_ENDPOINT: {{ toJson .Values.storage.endpoint }}
THUMBNAIL_SERVICE_GRPC_ENDPOINT: {{ include "thumbnails.serviceName" . }}:{{ .Values.service.grpcPort }}
{{- with .Values.workerRuntime }}
HEALTH_PORT: {{ .healthPort }}
OUTBOUND_REQUEST_TIMEOUT: {{ toJson .outboundRequestTimeout }}
REDELIVERY_RECYCLE_INTERVAL: {{ toJson .redeliveryRecycleInterval }}
SHUTDOWN_DRAIN_TIMEOUT: {{ toJson .shutdownDrainTimeout }}
{{- end }}
{{- end -}}

{{- define "thumbnails.env.operatorJob" -}}
{{ include "thumbnails.variables" (dict "root" . "role" "thumbnailService") | fromJson | toYaml }}
{{- end -}}

{{- define "thumbnails.env.flower" -}}
{{ include "thumbnails.env.thumbnailWorker" . }}
FLOWER_BASIC_AUTH: {valueFrom: {secretKeyRef: {{ pick .Values.flower.loginSecretRef "name" "key" | toJson }}}}
{{- end -}}

{{- define "thumbnails.env.smokeTest" -}}
THUMBNAIL_SERVICE_URL: {{ .Values.smokeTest.serviceUrl | default (printf "http://%s:%v" (include "thumbnails.serviceName" .) .Values.service.restPort) | toJson }}
{{- end -}}

{{/* Every variable of one role, extraVars included, as a JSON map. Takes (dict "root" $ "role" ROLE). */}}
{{- define "thumbnails.variables" -}}
{{- $variables := print (include "thumbnails.env.identity" .root) "\n" (include (print "thumbnails.env." .role) .root) | fromYaml -}}
{{- with $variables.Error }}{{ fail . }}{{ end -}}
{{- range $name, $value := (get .root.Values .role).extraVars }}{{ $_ := set $variables $name $value }}{{ end -}}
{{- toJson $variables -}}
{{- end -}}

{{/* A container's `env`. References come first, since $(POD_NAME) sees only the variables above it. */}}
{{- define "thumbnails.env" -}}
{{- $references := list -}}
{{- $values := list -}}
{{- range $name, $value := include "thumbnails.variables" . | fromJson -}}
{{- if and (kindIs "map" $value) (hasKey $value "valueFrom") -}}
{{- $references = append $references (dict "name" $name "valueFrom" $value.valueFrom) -}}
{{- else if include "thumbnails.text" $value -}}
{{- $values = append $values (dict "name" $name "value" (include "thumbnails.text" $value)) -}}
{{- end -}}
{{- end -}}
{{- concat $references $values | toYaml -}}
{{- end -}}
