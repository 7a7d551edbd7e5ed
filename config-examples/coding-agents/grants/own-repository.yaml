apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: own-repository
  description: An agent reads the repository that its job runs in.
spec:
  review: github
  pins:
    get_file_contents: sha256:630c60a9cae3e09e4f769d09c0b55ff66af6f94d4b5bb8c6583e067948cd4c6a
    list_commits: sha256:ce1bd35dc0761e94aafe86797368502be82eb9c38a0ac1134b3411dd2cded917
  tools: [get_file_contents, list_commits]
  arguments:
    owner: { equals: "${repository.owner}" }
    repo: { equals: "${repository.name}" }
  to:
    project: acme
    roles: [implementer]
    stages: [implement]
