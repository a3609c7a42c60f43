# Makes the store. Run it once, by hand: if every deployment ran it, a store that had been wiped
# would be made anew, and not refused.
apiVersion: batch/v1
kind: Job
metadata:
  name: firn-init
spec:
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: OnFailure
      serviceAccountName: firn
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: firn
          image: firn:0.3.0
          args: [init]
          env:
            # If the servers have FIRN_LAYOUT or FIRN_NAMESPACE, give the same here.
            - {name: FIRN_STORE, value: "kubernetes://"}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/firn}
      volumes:
        - {name: state, emptyDir: {}}
