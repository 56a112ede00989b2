apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: sluice
  labels: {app.kubernetes.io/name: sluice}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: sluice}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: NotIn, values: [migrate]}
  podMetricsEndpoints:
    - {port: http, path: /metrics, interval: 15s}
