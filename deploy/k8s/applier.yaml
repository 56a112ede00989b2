# Stages batches. Replicas beyond the partitions of import-batches would be idle.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-applier
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: applier}
  template:
    metadata:
      labels: {app.kubernetes.io/component: applier}
    spec:
      containers:
        - name: sluice
          args: [serve, --only, applier]
          env:
            - {name: SLUICE_MYSQL_CONNECTIONS, value: "8"}
            - {name: GOMEMLIMIT, value: 400MiB} # at most 80% of the limit
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-applier
spec:
  selector: {app.kubernetes.io/component: applier}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-applier
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: applier}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sluice-applier
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sluice-applier}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
