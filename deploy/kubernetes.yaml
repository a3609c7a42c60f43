# The servers. Set the image, and follow docs/kubernetes.md: they need kubernetes-access.yaml, the
# Secret firn-token, and one run of kubernetes-init.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: firn
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: firn}
  template:
    metadata:
      labels: {app: firn}
    spec:
      # Longer than shutdown_delay and the time that requests in flight get.
      terminationGracePeriodSeconds: 30
      serviceAccountName: firn
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: firn}
      containers:
        - name: firn
          image: firn:0.3.0
          args: [serve]
          env:
            - {name: FIRN_STORE, value: "kubernetes://"}
            # A mistyped or wiped store is refused, and not taken for a new namespace.
            - {name: FIRN_CREATE, value: "false"}
            - {name: FIRN_LISTEN, value: ":8080"}
            - {name: FIRN_TOKEN_FILE, value: /run/secrets/firn/token}
            # Goes on serving until the Service has stopped sending requests here.
            - {name: FIRN_SHUTDOWN_DELAY, value: 10s}
            # The default is one for each of the node's cores.
            - {name: FIRN_THREADS, value: "2"}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 2
          # Not /readyz: a restart cures neither a store outage nor a wrong clock.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/firn}
            - {name: token, mountPath: /run/secrets/firn, readOnly: true}
      volumes:
        # Holds only notes that may be lost: the ceilings are in the store.
        - {name: state, emptyDir: {}}
        - name: token
          secret: {secretName: firn-token}
---
apiVersion: v1
kind: Service
metadata:
  name: firn
spec:
  selector: {app: firn}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# Names every pod, ready or not, for Prometheus to scrape.
apiVersion: v1
kind: Service
metadata:
  name: firn-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: firn}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: firn
spec:
  maxUnavailable: 1
  # A store outage makes every pod unready, which must not block the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: firn}
