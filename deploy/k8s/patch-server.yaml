# What the services share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      terminationGracePeriodSeconds: 30 # more than the preStop sleep and SLUICE_SHUTDOWN_GRACE together
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sluice}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: sluice
          ports:
            - {name: http, containerPort: 8080}
          # Liveness ignores MySQL and Kafka, because a restart cures neither.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop:
              sleep: {seconds: 5} # until no proxy sends new requests here
