# It has no role, since Sluice never calls the Kubernetes API. Annotate it to give the pods a cloud identity.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice
automountServiceAccountToken: false
