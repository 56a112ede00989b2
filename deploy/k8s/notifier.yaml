# One replica relays the outbox and the other stands by, so there is nothing to autoscale.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-notifier
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: notifier}
  template:
    metadata:
      labels: {app.kubernetes.io/component: notifier}
    spec:
      containers:
        - name: sluice
          args: [serve, --only, notifier]
          env:
            - {name: SLUICE_MYSQL_CONNECTIONS, value: "8"}
            - {name: GOMEMLIMIT, value: 400MiB} # at most 80% of the limit
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-notifier
spec:
  selector: {app.kubernetes.io/component: notifier}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-notifier
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: notifier}
