# Serves applications their configuration. It stays ready while MySQL is down, and answers from memory.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-reader
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: reader}
  template:
    metadata:
      labels: {app.kubernetes.io/component: reader}
    spec:
      containers:
        - name: sluice
          args: [serve, --only, reader]
          env:
            - {name: SLUICE_MYSQL_CONNECTIONS, value: "8"}
            - {name: GOMEMLIMIT, value: 1200MiB} # reader.memory and limits.watchers connections fit, within the request
          resources:
            requests: {cpu: 500m, memory: 1280Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-reader
spec:
  selector: {app.kubernetes.io/component: reader}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-reader
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: reader}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sluice-reader
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sluice-reader}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
  behavior:
    scaleDown: # a pod that goes hands its watchers to the others all at once
      stabilizationWindowSeconds: 900
      policies:
        - {type: Pods, value: 1, periodSeconds: 300}
