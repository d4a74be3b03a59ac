# The keys of NVIDIA's chart mean the same here. Those marked "added" are ours alone.

image:
  # Added. One image serves every role; when set, this wins over each component's repository.
  repository: ""
  tag: ""  # The chart's appVersion when empty.
  pullPolicy: IfNotPresent
  pullSecrets: []  # Items are {name: ...}.

storage:
  endpoint: storage-service:8011

notifications:
  eventConsumer:
    endpoint: event-consumer-service:50051
    # Required. The container roots to watch, each ending in "/". They name the queues, so
    # changing them abandons what the old queues hold.
    resourcePrefixes: []
    storageEventQueue:
      enabled: true  # false: thumbnails are made only on request.
  eventAggregation:
    enabled: true
    endpoint: event-aggregation-service:50051

# Required. Omniverse's file browser reads
# "{resource_path}/.thumbs/{width}x{height}/{resource_filename}.auto.{output_encoding}".
thumbnailPathTemplate: ""
thumbnailPreviousPathTemplates: []  # Added. Their thumbnails are still recognized and cleaned up.
thumbnailSizes: 256x256,512x512
thumbnailExtraFormats: ""  # Added. A comma list such as "AVIF,HEIC,EXR", or "all".
thumbnailConfig:
  encodingFormat: PNG
  transformType: FIT
  cropStrategy: SMART
  quality: "85"
  preserveAspectRatio: "true"
  webpLossy: false  # Added.

# Convert inside the API's pods, before replying. No worker, events or queues.
synchronousMode: false

# Enable exactly one.
serviceIdentity:
  clientCredentials:
    enabled: false
    openIdConfigurationUri: ""
    clientId: ""
    clientScope: ""
    clientSecretRef:  # A Secret of yours; the chart creates none.
      name: ""
      key: CLIENT_SECRET
    extraHeaders: {}
    extraBodyParams: {}
  accessTokenFile:
    enabled: false
    path: /etc/secrets/access-token/token
    pollInterval: 15s
    provisionerSidecar:
      # A container that keeps the file fresh. It gets the volume at /etc/secrets/access-token.
      container: {}

streaming:
  maxConcurrent: 100
  streamTimeoutSecs: 90
  maxReconnectBackoffSecs: 60

workerRuntime:
  healthPort: 8080
  maxConcurrentConversions: 2
  maxSourceBytes: 67108864
  maxDecodedPixels: 64000000
  maxTransformPeakBytes: 1073741824
  outboundRequestTimeout: 30s
  redeliveryRecycleInterval: 60s
  shutdownDrainTimeout: 30s
  conversionTimeLimit: 120s  # Added.

observability:
  logging:
    level: info
  resourceAttributes: ""
  tracing:
    enabled: true
    endpoint:
      grpc: ""
    samplingRatio: "0.1"
  metrics:
    enabled: true
    endpoint:
      grpc: ""

thumbnailService:
  image:
    repository: thumbnails
  nameOverride: ""
  fullnameOverride: ""
  serviceAccount:
    name: ""
  extraVars: {}  # Environment variables. They win over those that the chart sets.
  replicaCount: 1
  terminationGracePeriodSeconds: 45  # Added.
  resources:
    requests:
      cpu: 250m
      memory: 128Mi
    limits:
      cpu: "1"
      # memory: when left out, 256Mi, or what synchronous mode and the console need.
  autoscaling:
    enabled: false
    minReplicas: 1
    maxReplicas: 10
    targetCPUUtilizationPercentage: 80
  startupProbe:
    enabled: true
    httpGet: {path: /health/live, port: rest}
    initialDelaySeconds: 5
    periodSeconds: 10
    timeoutSeconds: 5
    failureThreshold: 12
  livenessProbe:
    enabled: true
    httpGet: {path: /health/live, port: rest}
    initialDelaySeconds: 30
    periodSeconds: 10
    timeoutSeconds: 5
    failureThreshold: 3
  readinessProbe:
    enabled: true
    httpGet: {path: /health, port: rest}
    initialDelaySeconds: 10
    periodSeconds: 5
    timeoutSeconds: 3
    failureThreshold: 3

thumbnailWorker:
  enabled: true
  image:
    repository: thumbnails
  nameOverride: ""
  fullnameOverride: ""
  serviceAccount:
    name: ""
  extraVars: {}
  replicaCount: 2
  terminationGracePeriodSeconds: 45
  resources:
    requests:
      cpu: 1500m
      memory: 512Mi
    limits:
      cpu: 2500m
      memory: 2304Mi
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 20
    targetCPUUtilizationPercentage: 70
  startupProbe:
    enabled: true
    path: /healthz
    initialDelaySeconds: 5
    periodSeconds: 10
    timeoutSeconds: 3
    failureThreshold: 12
  livenessProbe:
    enabled: true
    path: /healthz
    initialDelaySeconds: 10
    periodSeconds: 20
    timeoutSeconds: 3
    failureThreshold: 3
  readinessProbe:
    enabled: true
    path: /readyz
    initialDelaySeconds: 5
    periodSeconds: 10
    timeoutSeconds: 3
    failureThreshold: 3

# Added. For both autoscalers. Each pod that stops costs the messages that it had prefetched one of
# their 11 deliveries, so pods leave slowly.
autoscalingBehavior:
  scaleDown:
    stabilizationWindowSeconds: 600
    policies:
      - {type: Pods, value: 1, periodSeconds: 120}

podDisruptionBudget:  # Added.
  enabled: true
  maxUnavailable: 1

service:
  type: ClusterIP
  restPort: 3000
  grpcPort: 50051
  restNodePort: null
  grpcNodePort: null
  nameOverride: ""
  annotations: {}

serviceAccount:
  create: true
  automount: false
  annotations: {}
  name: ""

# For every pod.
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
volumes: []
volumeMounts: []
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  fsGroup: 1000
  seccompProfile:
    type: RuntimeDefault
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# Contour. REST is served at <host>.<domain> and gRPC at grpc.<host>.<domain>.
httpProxy:
  enabled: false
  annotations: {}
  fqdn:
    host: thumbnails
    domain: example.com
  path: /
  tls:
    enabled: false
    secretName: ""
    certManager:
      enabled: false
      issuerRef:
        name: ""
        kind: ClusterIssuer
  corsPolicy:
    allowCredentials: false
    allowOrigin: ["*"]
    allowHeaders: ["*"]
    exposeHeaders: ["*"]
    allowMethods: [GET, POST, DELETE, OPTIONS]
  authExtension:
    enabled: false
    responseTimeout: 2s
    extensionRef:
      name: auth-extension
      namespace: ""
  timeoutPolicy:
    response: 10s
    idle: 10s
  # Each may hold `annotations` and a `timeoutPolicy` for that proxy alone.
  rest: {}
  grpc: {}

ingress:  # Added. REST only.
  enabled: false
  className: ""
  annotations: {}
  host: thumbnails.example.com
  tlsSecretName: ""

console:  # Added. The gallery at /console.
  enabled: false
  flowerUrl: ""

inspection:  # Added. Lets `celery inspect` and Flower see the workers.
  enabled: false
  allowedPrincipals: []  # When empty, only the service's own identity is answered.

flower:  # Added. It turns inspection on.
  enabled: false
  loginSecretRef:  # Required. A Secret of yours that holds "user:password".
    name: ""
    key: login
  extraVars: {}
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 384Mi

monitoring:  # Added. The first two need the Prometheus Operator.
  labels: {}
  podMonitor:
    enabled: false
    interval: 30s
  alerts:
    enabled: false
  dashboard:
    enabled: false  # A ConfigMap for Grafana's dashboard sidecar.

# Added. A Job that runs an operator command with the API's settings and memory for one conversion.
# It is not part of a release: render it with `helm template --show-only templates/operator-job.yaml`.
operatorJob:
  args: []  # Such as [backfill, "https://bucket.example/photos/"].
  claimName: ""  # A PersistentVolumeClaim to mount at /data, for --checkpoint.
  backoffLimit: 0
  resources:
    requests:
      cpu: 500m
      memory: 192Mi
    # limits.memory: when left out, what one conversion needs.

# `helm test`: health, then associate, read and disassociate on sourceFile.
smokeTest:
  enabled: false
  sourceFile: ""
  serviceUrl: ""
  waitRetries: 10
  waitInterval: 5
  requestTimeout: 15
  ttlSecondsAfterFinished: 1800
  image: {}
  serviceAccount:
    name: ""
  podLabels: {}
  podAnnotations: {}
  resources:
    requests:
      cpu: 50m
      memory: 64Mi
    limits:
      memory: 192Mi
