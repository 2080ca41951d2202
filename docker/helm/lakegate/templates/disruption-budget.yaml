apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "lakegate.name" . }}
  labels: {{- include "lakegate.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "lakegate.selector" . | nindent 6 }}
