# Tests one DApp in four pods. Once they are complete, merge.yaml joins their outputs.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sungari-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 1Gi }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sungari-shards
spec:
  completionMode: Indexed
  # Change these two together with SHARDS.
  completions: 4
  parallelism: 4
  backoffLimit: 2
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
          # `-e 1` turns the exit status for findings into 0: the verdict on those is the merge's.
          command: [tini, -e, "1", --, sh, -c]
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              exec sungari run --shard "$shard/$SHARDS" --time "$TIME" --out "$RESULTS/shard-$shard"
          env:
            - { name: SHARDS, value: "4" }
            - { name: TIME, value: 5m }
            - { name: RESULTS, value: /results }
          resources:
            requests: { cpu: "2", memory: 2Gi }
            # Sungari chooses its number of workers from the limit.
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: sungari-results }
