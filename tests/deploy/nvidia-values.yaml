# Every key of NVIDIA's chart, as an operator of that chart would have them.
image: {tag: "0.1.0", pullPolicy: Always, pullSecrets: [{name: ngc}]}
storage: {endpoint: "http://storage-service:8011"}
notifications:
  eventConsumer:
    endpoint: event-consumer-service:50051
    resourcePrefixes: [" https://b.example.test/", "", "https://a.example.test/"]
    storageEventQueue: {enabled: true}
  eventAggregation: {enabled: true, endpoint: "event-aggregation-service:50051"}
thumbnailPathTemplate: "https://t.example.test/{resource_address_md5}/{width}x{height}/{resource_filename}.auto.{output_encoding}"
thumbnailSizes: 128x128,256x256
thumbnailConfig: {encodingFormat: jpg, transformType: FIT, cropStrategy: SMART, quality: 90, preserveAspectRatio: false}
synchronousMode: false
serviceIdentity:
  clientCredentials:
    enabled: false
    openIdConfigurationUri: ""
    clientId: ""
    clientScope: ""
    clientSecretRef: {name: "", key: CLIENT_SECRET}
    extraHeaders: {}
    extraBodyParams: {}
  accessTokenFile:
    enabled: true
    path: /etc/secrets/access-token/token
    pollInterval: 15s
    provisionerSidecar:
      container:
        name: provisioner
        image: registry.example.test/provisioner:1
        volumeMounts: [{name: token, mountPath: /etc/secrets/access-token}, {name: ca, mountPath: /ca}]
streaming: {maxConcurrent: 100, streamTimeoutSecs: 90, maxReconnectBackoffSecs: 60}
workerRuntime:
  healthPort: 8080
  maxConcurrentConversions: 2
  maxSourceBytes: 67108864
  maxDecodedPixels: "64000000"
  maxTransformPeakBytes: 1073741824
  outboundRequestTimeout: 30s
  redeliveryRecycleInterval: 60000
  shutdownDrainTimeout: 30s
observability:
  logging: {level: "info,thumbnail_service=debug"}
  resourceAttributes: deployment.environment=prod
  tracing: {enabled: true, endpoint: {grpc: "http://collector:4317"}, samplingRatio: "0.1"}
  metrics: {enabled: true, endpoint: {grpc: ""}}
service:
  {type: NodePort, restPort: 3000, grpcPort: 50051, restNodePort: 30080, grpcNodePort: null, nameOverride: "", annotations: {team: art}}
serviceAccount: {create: true, automount: false, annotations: {role: thumbnails}, name: ""}
podLabels: {azure.workload.identity/use: "true"}
podAnnotations: {note: kept}
nodeSelector: {pool: cpu}
tolerations: [{key: spot, operator: Exists}]
affinity: {}
volumes: [{name: ca, configMap: {name: ca}}]
volumeMounts: [{name: ca, mountPath: /ca}]
podSecurityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
securityContext:
  {runAsNonRoot: true, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
httpProxy:
  enabled: true
  fqdn: {host: thumbnails, domain: example.test}
  path: /
  tls: {enabled: true, secretName: "", certManager: {enabled: true, issuerRef: {name: issuer, kind: ClusterIssuer}}}
  corsPolicy:
    {allowCredentials: false, allowOrigin: ["*"], allowHeaders: ["*"], exposeHeaders: ["*"], allowMethods: [GET, POST]}
  authExtension: {enabled: true, responseTimeout: 2s, extensionRef: {name: auth-extension, namespace: ""}}
  timeoutPolicy: {response: 10s, idle: 10s}
  annotations: {}
  grpc: {}
  rest: {}
smokeTest:
  enabled: true
  sourceFile: "https://a.example.test/a b.png"
  serviceUrl: ""
  waitRetries: 10
  waitInterval: 5
  requestTimeout: 15
  ttlSecondsAfterFinished: 1800
  image: {repository: curlimages/curl, tag: "8"}
thumbnailService:
  image: {repository: nvcr.io/nvidia/omniverse/thumbnail-service}
  nameOverride: ""
  fullnameOverride: ""
  serviceAccount: {name: ""}
  extraVars: {ENABLE_CORS: true, STORAGE_METADATA_MAX_RETRIES: 5, RUST_LOG: warn}
  replicaCount: 1
  resources: {requests: {cpu: 250m, memory: 64Mi}, limits: {cpu: 1, memory: 256Mi}}
  autoscaling: {enabled: true, minReplicas: 1, maxReplicas: 10, targetCPUUtilizationPercentage: 80}
  startupProbe: {enabled: true, httpGet: {path: /health/live, port: 3000}, failureThreshold: 12}
  livenessProbe: {enabled: false}
  readinessProbe: {enabled: true, httpGet: {path: /health, port: 3000}}
thumbnailWorker:
  enabled: true
  image: {repository: nvcr.io/nvidia/omniverse/thumbnail-task-worker}
  nameOverride: ""
  fullnameOverride: ""
  serviceAccount: {name: ""}
  extraVars: {}
  replicaCount: 2
  resources: {requests: {cpu: 1300m, memory: 750Mi}, limits: {cpu: 2500m, memory: 2304Mi}}
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 20, targetCPUUtilizationPercentage: 70}
  startupProbe: {enabled: true, path: /healthz}
  livenessProbe: {enabled: true, path: /healthz}
  readinessProbe: {enabled: true, path: /readyz, periodSeconds: 7}
  terminationGracePeriodSeconds: 45
