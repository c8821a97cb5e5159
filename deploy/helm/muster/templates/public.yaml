{{- if .Values.public.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "muster.name" . }}-public
  labels: {{- include "muster.labels" . | nindent 4 }}
spec:
  selector: {{- include "muster.labels" . | nindent 4 }}
  ports:
    - {name: public, port: 8421, targetPort: public}
{{- with .Values.public.ingress }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "muster.name" $ }}-public
  labels: {{- include "muster.labels" $ | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "muster.name" $ }}-public
                port: {name: public}
{{- end }}
{{- end }}
{{- else if .Values.public.ingress.host }}
{{- fail "an ingress leads to the public listener: set public.enabled" }}
{{- end }}
