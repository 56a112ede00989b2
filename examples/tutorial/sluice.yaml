# Settings for docs/tutorial.md. The tokens are public, so use them nowhere else: `sluice token` makes real ones.
logLevel: warn
protect:
  - {app: "*", env: prod}
principals:
  - name: ann
    tokens: ["sha256:dfa603dfa2ef13eb23a30434d7feef5de20829cb6c5181623c8028a74eaf4971"] # ann-token
    grants: [{app: "*", env: "*", allow: [write]}]
  - name: bob
    tokens: ["sha256:97dd3707015dcf069cf73022ed7173b1165db6eff24b441cb57fd069a8c4e525"] # bob-token
    grants: [{app: "*", env: "*", allow: [approve, audit]}]
  - name: billing-app
    tokens: ["sha256:7f14c33dfe13ac4af4884e14da5760f9b930205aa8055478c3e74296470d71af"] # app-token
    grants:
      - {app: application, env: "*", allow: [reveal]}
      - {app: billing, env: "*", allow: [reveal]}
