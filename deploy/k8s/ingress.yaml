# There is no catch-all path, so /metrics and the probes stay inside the cluster.
# The component in gateway/ replaces this with an HTTPRoute.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: sluice
  annotations:
    # Any other controller needs the same: uploads of 256 MiB, and answers that take as long as an export.
    nginx.ingress.kubernetes.io/proxy-body-size: 260m
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "1800"
spec:
  tls:
    - hosts: [sluice.example.com]
      secretName: sluice-tls
  rules:
    - host: sluice.example.com
      http:
        paths:
          - path: /api/v1/reports
            pathType: Prefix
            backend: {service: {name: sluice-exporter, port: {name: http}}}
          # An Ingress cannot tell methods apart, so /api/v1/configs, which takes writes too, stays with ingest.
          - path: /api/v1/resolved
            pathType: Prefix
            backend: {service: {name: sluice-reader, port: {name: http}}}
          - path: /spring
            pathType: Prefix
            backend: {service: {name: sluice-reader, port: {name: http}}}
          - path: /apollo
            pathType: Prefix
            backend: {service: {name: sluice-reader, port: {name: http}}}
          - path: /nacos
            pathType: Prefix
            backend: {service: {name: sluice-reader, port: {name: http}}}
          - path: /api
            pathType: Prefix
            backend: {service: {name: sluice-ingest, port: {name: http}}}
          - path: /console
            pathType: Prefix
            backend: {service: {name: sluice-ingest, port: {name: http}}}
          - path: /openapi.json
            pathType: ImplementationSpecific # ingress-nginx refuses a dot in the other types
            backend: {service: {name: sluice-ingest, port: {name: http}}}
          - path: /
            pathType: Exact
            backend: {service: {name: sluice-ingest, port: {name: http}}}
