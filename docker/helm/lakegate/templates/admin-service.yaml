# Apart from the clients' Service, so that no load balancer exposes it. Its name resolves to every pod, for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "lakegate.name" . }}-admin
  labels: {{- include "lakegate.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "lakegate.selector" . | nindent 4 }}
  ports:
    - {name: admin, port: 8080, targetPort: admin}
