{{/* Memory and time arithmetic. The idle sizes are measured; docs/sizing.md has the method. */}}

{{- define "thumbnails.idleMi" -}}
{thumbnailService: 192, thumbnailWorker: 96, slot: 80, console: 160}
{{- end -}}

{{/* The least memory limit for a role, in Mi. Takes (dict "root" $ "role" ROLE). */}}
{{- define "thumbnails.neededMi" -}}
{{- $idle := include "thumbnails.idleMi" . | fromYaml -}}
{{- $variables := include "thumbnails.variables" . | fromJson -}}
{{- $converts := or (eq .role "thumbnailWorker") .root.Values.synchronousMode -}}
{{- $slots := ternary (int64 $variables.MAX_CONCURRENT_CONVERSIONS) 0 $converts -}}
{{- $peaksMi := divf (mul $slots (int64 $variables.MAX_TRANSFORM_PEAK_BYTES)) 1048576 | ceil -}}
{{- /* The console tries one small conversion at a time, to say why a file has no thumbnail. */ -}}
{{- $consoleMi := ternary $idle.console 0 (eq (toString $variables.ENABLE_CONSOLE) "true") -}}
{{- add (get $idle .role) (mul $slots $idle.slot) $peaksMi $consoleMi -}}
{{- end -}}

{{- define "thumbnails.apiResources" -}}
{{- $needed := include "thumbnails.neededMi" (dict "root" . "role" "thumbnailService") -}}
{{- $default := dict "limits" (dict "memory" (printf "%dMi" (max 256 $needed))) -}}
{{- merge (deepCopy (.Values.thumbnailService.resources | default dict)) $default | toJson -}}
{{- end -}}

{{/* A Kubernetes quantity in bytes; 0 if it is not one. */}}
{{- define "thumbnails.bytes" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- $text := include "thumbnails.text" . -}}
{{- $number := regexFind "^[0-9.]+" $text -}}
{{- mulf $number (get $units (trimPrefix $number $text) | default 0) | int64 -}}
{{- end -}}

{{/* A duration in milliseconds, which is also what a bare number means. */}}
{{- define "thumbnails.milliseconds" -}}
{{- $units := dict "" 1 "ms" 1 "s" 1000 "m" 60000 "h" 3600000 -}}
{{- $total := 0 -}}
{{- range regexFindAll "[0-9.]+(ms|s|m|h)?" (include "thumbnails.text" . | nospace) -1 -}}
{{- $number := regexFind "^[0-9.]+" . -}}
{{- $total = addf $total (mulf $number (get $units (trimPrefix $number .))) -}}
{{- end -}}
{{- int64 $total -}}
{{- end -}}
