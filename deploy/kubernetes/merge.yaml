# Joins the outputs of shards.yaml in /results/merged. The job fails if there are findings.
apiVersion: batch/v1
kind: Job
metadata:
  name: sungari-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: sungari
          # Sungari's image, with your project in /project.
          image: dapp-under-test
          command: [tini, --, sh, -c]
          args:
            - exec sungari merge "$RESULTS"/shard-* --out "$RESULTS/merged"
          env:
            - { name: RESULTS, value: /results }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: sungari-results }
