# Eight shards. A pod that has finished its own helps the others, and one that is evicted publishes what it has.
apiVersion: batch/v1
kind: Job
metadata:
  name: mutare-shards
spec:
  completionMode: Indexed
  completions: 8 # the same number as in auto/8
  parallelism: 8
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # Bad usage, a red baseline and rejected evidence do not pass with time.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2, 3, 5]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      containers:
        - name: mutare
          image: registry.example.invalid/project:COMMIT # CHANGE: built from the Containerfile
          command: [mutare, run, --shard, auto/8, --store, $(STORE), --take-on, --jobs, "2"]
          env:
            - name: STORE
              value: s3://my-bucket/mutare/COMMIT # CHANGE: the bucket
          envFrom:
            - secretRef:
                name: mutare-store # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION
          resources:
            requests:
              cpu: "2"
              memory: 6Gi
