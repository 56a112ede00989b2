# An application that reads a file, with `sluice render` beside it to keep the file current.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
spec:
  selector:
    matchLabels: {app: billing}
  template:
    metadata:
      labels: {app: billing}
    spec:
      enableServiceLinks: false # a Service named sluice would add SLUICE_* variables
      shareProcessNamespace: true # so that the sidecar can signal the application
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532 # one user for both containers, since the file is for its owner alone
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: config
          image: images.example.com/sluice:v1.0.0
          restartPolicy: Always # this makes it a sidecar
          args:
            - render
            - billing
            - prod
            - --watch
            - --output=/config/billing.properties
            - --copy=/config/.copy.json
            - --instance=$(POD_NAME)
            - --exec=test ! -e /config/billing.pid || kill -HUP "$$(cat /config/billing.pid)"
          env:
            - {name: SLUICE_SERVER, value: "http://sluice-reader.sluice"}
            - name: SLUICE_TOKEN
              valueFrom: {secretKeyRef: {name: billing-sluice, key: token}}
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          startupProbe: # the application starts once the file is there
            exec: {command: [test, -e, /config/billing.properties]}
            periodSeconds: 1
            failureThreshold: 60
          securityContext: &restricted
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: &mounts
            - {name: config, mountPath: /config}
      containers:
        - name: billing
          image: images.example.com/billing:v1
          args: [--config=/config/billing.properties, --pid-file=/config/billing.pid]
          securityContext: *restricted
          volumeMounts: *mounts
      volumes:
        - name: config
          emptyDir: {medium: Memory} # the files hold secrets
