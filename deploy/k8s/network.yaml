# Traffic that neither policy allows is dropped. The services never call one another.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sluice}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {sluice/metrics-access: "true"}
      ports:
        - {port: http}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        - {port: 3306} # MySQL, and report sources
        - {port: 9092, endPort: 9098} # Kafka
        - {port: 8200} # Vault
        - {port: 443} # the blob store, and callbacks
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sluice-api
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sluice}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [ingest, reader, exporter]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {sluice/api-access: "true"}
      ports:
        - {port: http}
