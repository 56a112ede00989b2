# One installation. Copy this folder, and change each value to your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: sluice
resources:
  - ../k8s
components:
  - ../k8s/gateway # leave it out to use an Ingress; docs/deploy.md has the patch for that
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
  - target: {kind: HTTPRoute}
    patch: |-
      - {op: replace, path: /spec/hostnames/0, value: config.example.com}
      - {op: replace, path: /spec/parentRefs/0, value: {name: public, namespace: gateway, sectionName: https}}
