# One installation. Copy this folder, and change each value to your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: sluice
resources:
  - ../k8s
components:
  - ../k8s/monitoring # leave it out without the Prometheus Operator

images:
  - {name: sluice, newName: images.example.com/sluice, newTag: v1.0.0}

configMapGenerator:
  - name: sluice-env
    behavior: merge
    literals:
      - SLUICE_KAFKA_BROKERS=kafka-0.example.com:9092,kafka-1.example.com:9092,kafka-2.example.com:9092
      - SLUICE_KAFKA_REPLICATION_FACTOR=3
      - SLUICE_BLOB_URL=s3://example-sluice?region=eu-west-1
      - SLUICE_EXPORT_PUBLIC_URL=https://config.example.com
  - name: sluice-settings
    behavior: replace
    files: [sluice.yaml]

patches:
  - target: {kind: Ingress}
    patch: |-
      - {op: replace, path: /spec/rules/0/host, value: config.example.com}
      - {op: replace, path: /spec/tls/0/hosts/0, value: config.example.com}
