{{/* Each check prints a line for each problem, and thumbnails.refuse reports them all at once. */}}

{{- define "thumbnails.refuse" -}}
{{- $problems := list -}}
{{- range list "identity" "required" "grace" "memory" "extras" -}}
{{- $problems = concat $problems (include (print "thumbnails.check." .) $ | splitList "\n" | compact) -}}
{{- end -}}
{{- with $problems }}{{ fail (print "\n- " (join "\n- " .)) }}{{ end -}}
{{- end -}}

{{- define "thumbnails.check.identity" -}}
{{- $client := .Values.serviceIdentity.clientCredentials -}}
{{- $file := .Values.serviceIdentity.accessTokenFile -}}
{{- if eq $client.enabled $file.enabled }}
exactly one of serviceIdentity.clientCredentials.enabled and serviceIdentity.accessTokenFile.enabled must be true
{{- else if $file.enabled }}
{{- if not $file.provisionerSidecar.container }}
serviceIdentity.accessTokenFile.provisionerSidecar.container is required, or nothing writes the token file
{{- end }}
{{- else }}
{{- range list "openIdConfigurationUri" "clientId" }}
{{- if not (get $client .) }}
serviceIdentity.clientCredentials.{{ . }} is required
{{- end }}
{{- end }}
{{- if not $client.clientSecretRef.name }}
serviceIdentity.clientCredentials.clientSecretRef.name is required: the chart creates no Secret
{{- end }}
{{- if not (regexMatch "^[A-Za-z0-9._-]+$" ($client.clientSecretRef.key | default "")) }}
serviceIdentity.clientCredentials.clientSecretRef.key is required, and must match ^[A-Za-z0-9._-]+$
{{- end }}
{{- end }}
{{- end -}}

{{- define "thumbnails.check.required" -}}
{{- $required := dict "storage.endpoint" .Values.storage.endpoint "thumbnailPathTemplate" .Values.thumbnailPathTemplate "thumbnailSizes" .Values.thumbnailSizes -}}
{{- range list "encodingFormat" "transformType" "cropStrategy" "quality" "preserveAspectRatio" -}}
{{- $_ := set $required (print "thumbnailConfig." .) (get $.Values.thumbnailConfig .) -}}
{{- end -}}
{{- if or (include "thumbnails.hasWorker" .) (include "thumbnails.consumesEvents" .) -}}
{{- $consumer := .Values.notifications.eventConsumer -}}
{{- $_ := set $required "notifications.eventConsumer.endpoint" $consumer.endpoint -}}
{{- $_ = set $required "notifications.eventConsumer.resourcePrefixes" (include "thumbnails.commaList" $consumer.resourcePrefixes) -}}
{{- range include "thumbnails.commaList" $consumer.resourcePrefixes | splitList "," | compact }}
{{- if not (hasSuffix "/" .) }}
notifications.eventConsumer.resourcePrefixes must each end in "/", or the broker refuses them: {{ . }}
{{- end }}
{{- end }}
{{- end -}}
{{- if .Values.smokeTest.enabled }}{{ $_ := set $required "smokeTest.sourceFile" .Values.smokeTest.sourceFile }}{{ end -}}
{{- range $name, $value := $required }}
{{- if not (include "thumbnails.text" $value | trim) }}
{{ $name }} is required
{{- end }}
{{- end }}
{{- range list "maxConcurrentConversions" "maxDecodedPixels" "maxSourceBytes" "maxTransformPeakBytes" }}
{{- if le (get $.Values.workerRuntime . | int64) 0 }}
workerRuntime.{{ . }} must be positive
{{- end }}
{{- end }}
{{- if hasKey .Values.observability "otel" }}
observability.otel is retired: use observability.tracing and observability.metrics
{{- end }}
{{- end -}}

{{- define "thumbnails.check.grace" -}}
{{- $cleanup := (include "thumbnails.variables" (dict "root" . "role" "thumbnailService") | fromJson).TASK_CLEANUP_TIMEOUT_SECS | default 30 }}
{{- if lt (int64 .Values.thumbnailService.terminationGracePeriodSeconds) (add $cleanup 10) }}
thumbnailService.terminationGracePeriodSeconds must be at least {{ add $cleanup 10 }}: TASK_CLEANUP_TIMEOUT_SECS, plus 10 s for what is still to be sent
{{- end }}
{{- if include "thumbnails.hasWorker" . }}
{{- $drain := (include "thumbnails.variables" (dict "root" . "role" "thumbnailWorker") | fromJson).SHUTDOWN_DRAIN_TIMEOUT | default "30s" }}
{{- $grace := .Values.thumbnailWorker.terminationGracePeriodSeconds }}
{{- if le (mul $grace 1000) (add (include "thumbnails.milliseconds" $drain) 2000) }}
thumbnailWorker.terminationGracePeriodSeconds ({{ $grace }}) must exceed workerRuntime.shutdownDrainTimeout ({{ $drain }}) plus the 2 s in which acknowledgements leave
{{- end }}
{{- end }}
{{- end -}}

{{- define "thumbnails.check.memory" -}}
{{- $limits := dict "thumbnailService" (include "thumbnails.apiResources" . | fromJson).limits.memory -}}
{{- if include "thumbnails.hasWorker" . }}
{{- $limit := ((.Values.thumbnailWorker.resources).limits).memory }}
{{- if regexMatch "^[0-9]+(Ki|Mi|Gi)$" (toString $limit) }}
{{- $_ := set $limits "thumbnailWorker" $limit }}
{{- else }}
thumbnailWorker.resources.limits.memory is required, as a whole number of Ki, Mi or Gi
{{- end }}
{{- end }}
{{- range $role, $limit := $limits }}
{{- $needed := include "thumbnails.neededMi" (dict "root" $ "role" $role) }}
{{- if lt (include "thumbnails.bytes" $limit | int64) (mul $needed 1048576) }}
{{ $role }}.resources.limits.memory ({{ $limit }}) must be at least {{ $needed }}Mi
{{- if or (eq $role "thumbnailWorker") $.Values.synchronousMode }}: workerRuntime.maxConcurrentConversions x workerRuntime.maxTransformPeakBytes, plus the idle processes{{ end }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "thumbnails.check.extras" -}}
{{- if and .Values.flower.enabled (not .Values.flower.loginSecretRef.name) }}
flower.loginSecretRef.name is required: Flower shows source addresses, so it never runs without a login
{{- end }}
{{- if and .Values.flower.enabled .Values.synchronousMode }}
flower.enabled needs workers, and synchronousMode has none
{{- end }}
{{- with .Values.httpProxy }}
{{- if and .enabled .authExtension.enabled (not .tls.enabled) }}
httpProxy.authExtension.enabled needs httpProxy.tls.enabled: without TLS, Contour does not call the extension
{{- end }}
{{- end }}
{{- end -}}
