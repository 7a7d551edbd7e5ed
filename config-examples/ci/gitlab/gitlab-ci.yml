# Validates every change, comments the plan on each merge request, and reports drift on a schedule.
# Belongs at the repository's root as .gitlab-ci.yml. Turn on "Pipelines must succeed".
#
# CI/CD variables:
#   TOOLGRANT_PACKAGE       The URL of a tarball made with `npm pack`, or a git URL such as
#                           git+https://HOST/toolgrant.git#COMMIT.
#   TOOLGRANT_NOTE_TOKEN    Optional, for the comment: a project access token with the Reporter role and
#                           the api scope. Masked, and scoped to the environment toolgrant-comment.
#   TOOLGRANT_DATABASE_URL  For drift. Masked and protected, so that no merge request gets it, and scoped
#                           to the environment toolgrant-drift. Then add a pipeline schedule.
#
# A fork's pipeline runs in the fork, with none of these. Do not run one in this project without reading
# its changes to this file.

variables:
  CONFIG_DIR: "."

.toolgrant:
  image: node:22
  timeout: 10m
  before_script:
    # Outside the checkout, so that a merge request's .npmrc has no say.
    - (cd /tmp && npm install --prefix toolgrant "${TOOLGRANT_PACKAGE:?Set the CI/CD variable TOOLGRANT_PACKAGE}")
    - export PATH="/tmp/toolgrant/node_modules/.bin:$PATH"

toolgrant-validate:
  extends: .toolgrant
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - toolgrant -C "$CONFIG_DIR" validate

toolgrant-plan:
  extends: .toolgrant
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    # Plans the merge result: the target branch may have moved since this branch left it.
    - |
      target=origin
      if [ "$CI_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then target="$CI_MERGE_REQUEST_PROJECT_URL.git"; fi
      git fetch "$target" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      base=$(git rev-parse FETCH_HEAD)
      git -c user.name=toolgrant -c user.email=toolgrant@localhost merge --no-edit "$base"
    # The plan decides. It fails on the same errors, except those that the target already has in a team's folder, so
    # one team's mistake does not block the others.
    - toolgrant -C "$CONFIG_DIR" validate || true
    - toolgrant -C "$CONFIG_DIR" plan --against "$base" --format markdown > toolgrant-plan.md
    - cat toolgrant-plan.md
  after_script:
    # An earlier plan must not stay up beside a change that has none.
    - if [ "$CI_JOB_STATUS" != success ]; then echo "There is no plan, because toolgrant-plan failed." > toolgrant-plan.md; fi
  artifacts:
    when: always
    expose_as: toolgrant plan
    paths: [toolgrant-plan.md]

# The only job with a token, and it checks nothing out.
toolgrant-comment:
  image: alpine:3
  timeout: 5m
  needs: [toolgrant-plan]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      when: always
  environment:
    name: toolgrant-comment
    action: verify
  variables:
    GIT_STRATEGY: none
  before_script:
    - apk add --no-cache curl jq
  script:
    - |
      if [ -z "$TOOLGRANT_NOTE_TOKEN" ]; then echo "Set TOOLGRANT_NOTE_TOKEN to have the plan commented."; exit 0; fi
      { echo "<!-- toolgrant -->"; cat toolgrant-plan.md; } > comment.md
      api() { curl --silent --show-error --fail --header "PRIVATE-TOKEN: $TOOLGRANT_NOTE_TOKEN" "$@"; }
      notes="$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      api "$CI_API_V4_URL/user" > user.json
      api "$notes?order_by=updated_at&per_page=100" > notes.json
      id=$(jq --slurpfile me user.json 'map(select(.author.id == $me[0].id and (.body | startswith("<!-- toolgrant -->"))))[0].id // empty' notes.json)
      if [ -n "$id" ]; then
        api --request PUT --data-urlencode body@comment.md "$notes/$id" > /dev/null
      else
        api --request POST --data-urlencode body@comment.md "$notes" > /dev/null
      fi

# Exit status 2 is drift, and fails the job. It needs a runner that can reach the database.
# It reads the controller's last discoveries, so give each Connector a `discovery.every`.
toolgrant-drift:
  extends: .toolgrant
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment:
    name: toolgrant-drift
    action: verify
  script:
    - |
      # Without it, toolgrant would compare git with an empty embedded database.
      : "${TOOLGRANT_DATABASE_URL:?Set the CI/CD variable TOOLGRANT_DATABASE_URL}"
      status=0
      toolgrant -C "$CONFIG_DIR" drift --format markdown > toolgrant-drift.md || status=$?
      cat toolgrant-drift.md
      exit "$status"
  artifacts:
    when: always
    paths: [toolgrant-drift.md]
