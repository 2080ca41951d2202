apiVersion: v1
kind: Service
metadata:
  name: {{ include "lakegate.name" . }}
  labels: {{- include "lakegate.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  sessionAffinity: {{ .Values.service.sessionAffinity }}
  selector: {{- include "lakegate.selector" . | nindent 4 }}
  ports:
    - {name: postgres, port: {{ .Values.service.port }}, targetPort: postgres}
