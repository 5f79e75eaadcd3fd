# Adds up the shards of campaign.yaml, and shrinks what failed. Its log is the result, and it fails if the campaign did.
apiVersion: batch/v1
kind: Job
metadata:
  name: simrun-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: simrun
          image: simrun:campaign
          args: [merge, campaign, --out, failures]
          workingDir: /data
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: simrun-campaign}}
