{{- if .Values.monitoring.enabled }}
{{- $labels := merge (include "muster.labels" . | fromYaml) .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "muster.name" . }}
  labels: {{ toJson $labels }}
spec:
  # The alerts look for the job "muster".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "muster.labels" . | nindent 6 }}
  endpoints:
    - port: http
      {{- if .Values.tlsSecret }}
      scheme: https
      tlsConfig: {{ toJson .Values.monitoring.tlsConfig }}
      {{- end }}
      authorization:
        credentials: {name: {{ include "muster.secret" . | quote }}, key: MUSTER_OBSERVER_TOKEN}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "muster.name" . }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "muster.name" . }}-dashboard
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  muster.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
