# The check: it fails unless every shard is in the store. Its log holds the result.
apiVersion: batch/v1
kind: Job
metadata:
  name: mutare-reduce
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: mutare
          image: registry.example.invalid/project:COMMIT # CHANGE: built from the Containerfile
          command: [mutare-reduce, $(STORE), --source, /project]
          env:
            - name: STORE
              value: s3://my-bucket/mutare/COMMIT # CHANGE: the bucket
          envFrom:
            - secretRef:
                name: mutare-store # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION
