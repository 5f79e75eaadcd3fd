# A campaign as an Indexed Job. Needs Kubernetes 1.33 or later, and a storage class that many nodes can write.
# Name the image by a tag that never moves, or by digest: all shards and the merge must be one build.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: simrun-campaign
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: simrun-shards
spec:
  completionMode: Indexed
  completions: 16 # as SHARDS below
  parallelism: 16
  backoffLimitPerIndex: 5
  podFailurePolicy:
    rules:
      - action: Ignore # An evicted shard goes on in a new pod, at no cost to its retries.
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob # Bad flags will not get better.
        onExitCodes: {containerName: simrun, operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: simrun
          image: simrun:campaign
          env:
            - {name: SHARDS, value: "16"}
          command:
            - sh
            - -c
            # A shard that is done succeeds, whatever it found. The verdict is the merge's.
            - |
              trap 'exit 143' TERM
              simrun fuzz "$@" --shard "$JOB_COMPLETION_INDEX/$SHARDS" --out campaign --workers 2 --no-shrink &
              wait $!
              status=$?
              case $status in 0 | 1 | 3) exit 0 ;; esac
              exit $status
            - sh
          args: [raft, --seeds, "1..100000000"]
          workingDir: /data
          resources:
            requests: {cpu: "2", memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: simrun-campaign}}
