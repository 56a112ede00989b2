# The base. Do not edit it: copy ../example and refer to this folder. docs/deploy.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - account.yaml
  - ingest.yaml
  - reader.yaml
  - applier.yaml
  - notifier.yaml
  - exporter.yaml
  - migrate.yaml
  - ingress.yaml
  - network.yaml

labels:
  - pairs: {app.kubernetes.io/name: sluice}
    includeSelectors: true

patches:
  - path: patch-pod.yaml
    target: {kind: Deployment|Job, name: sluice-.*}
  - path: patch-server.yaml
    target: {kind: Deployment, name: sluice-.*}

# Their names carry a hash of their content, so a change of settings rolls the pods.
configMapGenerator:
  - name: sluice-env
    literals:
      - SLUICE_KAFKA_BROKERS=kafka:9092
      - SLUICE_BLOB_URL=s3://sluice?region=us-east-1
      - SLUICE_CONFIG=/etc/sluice/sluice.yaml
      - SLUICE_LISTEN=:8080
      - SLUICE_SHUTDOWN_GRACE=20s
      - SLUICE_SPOOL_DIR=/spool
      - TMPDIR=/spool
  - name: sluice-settings
    files: [sluice.yaml]
