# "Kubernetes" in docs/operations.md has the steps, and ../example-values.yaml is a file to start from.

image:
  # Required. Build docker/Dockerfile, and push it to a registry of your own.
  repository: ""
  # The chart's appVersion, if empty.
  tag: ""
  pullSecrets: []

# Required: Lakegate's configuration file. The chart adds the addresses, the data folder, the admin token, the
# certificate and limits.drain_timeout. It goes into a ConfigMap, so write each secret as "${file:secrets/KEY}".
config: {}

# Required: the name of a Secret. It has the key admin-token, and each key that config names.
secret: ""

# The name of a kubernetes.io/tls Secret. Without it each pod signs a certificate of its own, which no client can verify.
tlsSecret: ""

# The name of a ReadWriteMany claim for catalog backups, such as the one before a migration. Without it they end with the pod.
backupClaim: ""

# Used unless the autoscaler is on.
replicas: 3

autoscaling:
  enabled: false
  minReplicas: 3
  maxReplicas: 10
  # Of resources.requests.cpu.
  cpuPercent: 70

# How many pods may be evicted at a time.
maxUnavailable: 1

# How long transactions may go on in a pod that is told to stop.
drainSeconds: 30

resources:
  requests: {cpu: "2", memory: 8Gi}
  # The workers divide this between them. With no limit they would divide the node's memory.
  limits: {memory: 8Gi}

# The data folder, which holds the workers' spill. Kubernetes evicts a pod that exceeds it, so set each tenant's
# workers.spill_limit to fit.
scratchSize: 50Gi

service:
  type: ClusterIP
  port: 5432
  annotations: {}
  # ClientIP brings a cancel request to its session's pod, which tenants with catalog.via_pgbouncer need.
  sessionAffinity: None

# For a store's credential chain.
serviceAccountName: ""

# As in a pod's or a container's specification.
env: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
