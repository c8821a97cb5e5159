{{/* The name of the release's objects. It leaves room for a suffix within Kubernetes's 63 characters. */}}
{{- define "muster.name" -}}
{{- ternary .Release.Name (printf "%s-muster" .Release.Name) (contains "muster" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "muster.labels" -}}
app.kubernetes.io/name: muster
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The Secret that holds the secret flags. */}}
{{- define "muster.secret" -}}
{{- .Values.existingSecret | default (include "muster.name" .) -}}
{{- end }}
