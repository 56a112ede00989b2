# There is no catch-all path, so /metrics and the probes stay inside the cluster. The longest match wins.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: sluice
  labels: {app.kubernetes.io/name: sluice}
spec:
  parentRefs:
    - {name: gateway, namespace: gateway, sectionName: https} # requests carry tokens, so name a listener that has TLS
  hostnames: [sluice.example.com]
  rules:
    - matches:
        - path: {type: PathPrefix, value: /api/v1/reports}
      backendRefs:
        - {name: sluice-exporter, port: 80}
      timeouts: {request: 30m} # as long as an export
    - matches:
        - {method: GET, path: {type: PathPrefix, value: /api/v1/configs}}
        - {method: GET, path: {type: PathPrefix, value: /api/v1/resolved}}
        - {method: GET, path: {type: PathPrefix, value: /spring}}
        - {method: GET, path: {type: PathPrefix, value: /apollo}}
        - {path: {type: PathPrefix, value: /nacos}}
      backendRefs:
        - {name: sluice-reader, port: 80}
      timeouts: {request: 30m} # a minute's wait, and then a large namespace on a slow link
    - matches:
        - path: {type: PathPrefix, value: /api}
        - path: {type: PathPrefix, value: /console}
        - path: {type: Exact, value: /openapi.json}
        - path: {type: Exact, value: /}
      backendRefs:
        - {name: sluice-ingest, port: 80}
      timeouts: {request: 30m} # an upload of 256 MiB on a slow link
