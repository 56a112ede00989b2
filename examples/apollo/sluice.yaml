principals:
  - name: billing-app
    apolloSecrets: ["env:BILLING_APOLLO_SECRET"]
    grants:
      - {app: application, env: "*", allow: [reveal]}
      - {app: billing, env: "*", allow: [reveal]}
