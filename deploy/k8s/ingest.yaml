# Serves the API and the console, and admits imports by the memory that they need.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-ingest
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: ingest}
  template:
    metadata:
      labels: {app.kubernetes.io/component: ingest}
    spec:
      containers:
        - name: sluice
          args: [serve, --only, ingest]
          env:
            - {name: SLUICE_MYSQL_CONNECTIONS, value: "16"}
            - {name: GOMEMLIMIT, value: 900MiB} # above import.memory, and within the request
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-ingest
spec:
  selector: {app.kubernetes.io/component: ingest}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-ingest
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: ingest}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sluice-ingest
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sluice-ingest}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
