# What every pod has, the migration's included.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-pod
spec:
  template:
    spec:
      serviceAccountName: sluice
      enableServiceLinks: false # the links would be SLUICE_* variables
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sluice
          image: sluice
          envFrom:
            - configMapRef: {name: sluice-env}
            - secretRef: {name: sluice}
          env:
            - name: SLUICE_SECRETS_KEY # named, so that no pod is replaced until the Secret has it
              valueFrom: {secretKeyRef: {name: sluice, key: SLUICE_SECRETS_KEY}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/sluice, readOnly: true}
            - {name: spool, mountPath: /spool}
      volumes:
        - name: settings
          configMap: {name: sluice-settings}
        - name: spool
          emptyDir: {sizeLimit: 8Gi}
