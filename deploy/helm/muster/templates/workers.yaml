{{- if .Values.nats.url }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "muster.name" . }}
  labels: {{- include "muster.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.nats.workers }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "muster.labels" . | nindent 6 }}
  template: {{- include "muster.pod" . | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "muster.name" . }}
  labels: {{- include "muster.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "muster.labels" . | nindent 6 }}
{{- end }}
