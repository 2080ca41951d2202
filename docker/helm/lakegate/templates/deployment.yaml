{{- $unlistSeconds := 5 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "lakegate.name" . }}
  labels: {{- include "lakegate.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "lakegate.selector" . | nindent 6 }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {{- include "lakegate.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include "lakegate.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- with .Values.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      # After the drain, the workers have to stop.
      terminationGracePeriodSeconds: {{ add $unlistSeconds .Values.drainSeconds 15 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "lakegate.selector" . | nindent 14 }}
      containers:
        - name: lakegate
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          env: {{- toYaml .Values.env | nindent 12 }}
          ports:
            - {name: postgres, containerPort: 5432}
            - {name: admin, containerPort: 8080}
          startupProbe:
            httpGet: {path: /ready, port: admin}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /ready, port: admin}
            periodSeconds: 5
            timeoutSeconds: 5
          # Patient, since queries may keep every core busy, and a restart ends all sessions.
          livenessProbe:
            httpGet: {path: /health, port: admin}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            # SIGTERM refuses new clients at once, but the Service takes a moment to stop sending them.
            preStop:
              exec: {command: [sleep, "{{ $unlistSeconds }}"]}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/lakegate/lakegate.yaml, subPath: lakegate.yaml, readOnly: true}
            - {name: secrets, mountPath: /etc/lakegate/secrets, readOnly: true}
            {{- if .Values.tlsSecret }}
            - {name: tls, mountPath: /etc/lakegate/tls, readOnly: true}
            {{- end }}
            - {name: data, mountPath: /var/lib/lakegate}
            {{- if .Values.backupClaim }}
            - {name: backups, mountPath: /var/lib/lakegate/backups}
            {{- end }}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap:
            name: {{ include "lakegate.name" . }}
        # The mode 288 is 0440: readable through fsGroup.
        - name: secrets
          secret: {secretName: {{ quote .Values.secret }}, defaultMode: 288}
        {{- with .Values.tlsSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}, defaultMode: 288}
        {{- end }}
        - name: data
          emptyDir: {sizeLimit: {{ quote .Values.scratchSize }}}
        {{- with .Values.backupClaim }}
        - name: backups
          persistentVolumeClaim: {claimName: {{ quote . }}}
        {{- end }}
        - name: tmp
          emptyDir: {}
