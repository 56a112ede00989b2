apiVersion: batch/v1
kind: Job
metadata:
  name: sluice-migrate
spec:
  backoffLimit: 6
  ttlSecondsAfterFinished: 300 # a Job cannot be changed, so it must be gone before the next version is applied
  template:
    metadata:
      labels: {app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers:
        - name: sluice
          args: [migrate]
          env:
            # An account that may change tables, if the services' own may not.
            - name: SLUICE_MYSQL_DSN
              valueFrom:
                secretKeyRef: {name: sluice-migrate, key: SLUICE_MYSQL_DSN, optional: true}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 256Mi}
