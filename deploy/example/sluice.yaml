# docs/settings.md lists the keys.
principals:
  - name: release-pipeline
    sources: [//ci.example.com/releases]
    grants:
      - {app: "*", env: staging, allow: [write]}

retention:
  history: 8760h
