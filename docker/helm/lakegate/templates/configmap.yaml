apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lakegate.name" . }}
  labels: {{- include "lakegate.labels" . | nindent 4 }}
data:
  lakegate.yaml: | {{- include "lakegate.config" . | nindent 4 }}
