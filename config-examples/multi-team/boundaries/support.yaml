apiVersion: toolgrant/v1
kind: Boundary
metadata:
  name: support
spec:
  paths: [teams/support/]
  ceilings:
    - review: tracker
      tools: [get_issue, list_comments, add_comment]
      arguments:
        key: { glob: ["SUP-*"] }
      to: { groups: [corp:support, corp:support-leads] }
    - review: tracker
      tools: [create_issue]
      arguments:
        project: { equals: SUP }
        reporter: { equals: "${claims.email}" }
      to: { groups: [corp:support, corp:support-leads] }
    # Support may let its leads ask for this, but cannot give it to them outright.
    - review: tracker
      tools: [delete_issue]
      arguments:
        key: { glob: ["SUP-*"] }
      to: { groups: [corp:support-leads] }
      onRequest: { by: [corp:security], for: 2h }
