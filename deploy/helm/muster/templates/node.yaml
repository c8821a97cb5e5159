{{- if not .Values.nats.url }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "muster.name" . }}
  labels: {{- include "muster.labels" . | nindent 4 }}
spec:
  # A second node would have a store of its own. For more, run workers.
  replicas: 1
  serviceName: {{ include "muster.name" . }}
  # A node with a full store is not ready. Under the default policy, it would never be replaced by one with a higher limit.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "muster.labels" . | nindent 6 }}
  template: {{- include "muster.pod" . | nindent 4 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.volume.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.volume.size }}}
{{- end }}
