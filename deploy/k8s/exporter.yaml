# Serves /api/v1/reports, and writes files to the spool volume.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-exporter
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: exporter}
  template:
    metadata:
      labels: {app.kubernetes.io/component: exporter}
    spec:
      containers:
        - name: sluice
          args: [serve, --only, exporter]
          env:
            - {name: SLUICE_MYSQL_CONNECTIONS, value: "8"}
            - {name: GOMEMLIMIT, value: 1600MiB} # at most 80% of the limit
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-exporter
spec:
  selector: {app.kubernetes.io/component: exporter}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-exporter
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: exporter}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sluice-exporter
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sluice-exporter}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
