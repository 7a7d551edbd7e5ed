# Validates every change, and comments the plan on each pull request.
# Belongs in .gitea/workflows/. Make "toolgrant / check (pull_request)" a required status check.
#
# Set the repository variable TOOLGRANT_PACKAGE to the URL of a tarball made with `npm pack`, or to a
# git URL such as git+https://HOST/toolgrant.git#COMMIT.
#
# There is no job for drift. Gitea gives a repository's secrets to a workflow on any branch, so every team
# could read the database's password. Run `toolgrant drift` on a schedule somewhere else.
name: toolgrant

# Never pull_request_target: a pull request from a fork must get no secret and no token that can write.
on:
  pull_request:
  push:
    branches: [main]

env:
  CONFIG_DIR: "."
  TOOLGRANT_PACKAGE: ${{ vars.TOOLGRANT_PACKAGE }}

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Every branch, with its history.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Outside the checkout, so that a pull request's .npmrc has no say.
      - name: Install toolgrant
        run: |
          cd "$RUNNER_TEMP"
          npm install --prefix toolgrant "${TOOLGRANT_PACKAGE:?Set the repository variable TOOLGRANT_PACKAGE}"
          echo "$PWD/toolgrant/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Validate
        if: github.event_name == 'push'
        run: toolgrant -C "$CONFIG_DIR" validate
      - name: Plan
        if: github.event_name == 'pull_request'
        run: |
          # Gitea checks out the pull request's own commit, and the base may have moved since.
          base="refs/remotes/origin/$GITHUB_BASE_REF"
          git -c user.name=toolgrant -c user.email=toolgrant@localhost merge --no-edit "$base"
          # The plan decides. It fails on the same errors, except those that the base already has in a
          # team's folder, so one team's mistake does not block the others.
          toolgrant -C "$CONFIG_DIR" validate || true
          toolgrant -C "$CONFIG_DIR" plan --against "$base" --format markdown > "$RUNNER_TEMP/plan.md"
          cat "$RUNNER_TEMP/plan.md"
      # A fork's token cannot write, so its plan is only in the log.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          TOKEN: ${{ github.token }}
          COMMENTER: gitea-actions
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: |
          cd "$RUNNER_TEMP"
          # An earlier plan must not stay up beside a change that has none.
          [ -s plan.md ] || echo "There is no plan, because the toolgrant check failed." > plan.md
          jq --raw-input --slurp '{ body: ("<!-- toolgrant -->\n" + .) }' plan.md > comment.json
          api() {
            curl --silent --show-error --fail --header "Authorization: token $TOKEN" \
              --header "Content-Type: application/json" "$@"
          }
          issues="${GITHUB_SERVER_URL%/}/api/v1/repos/$GITHUB_REPOSITORY/issues"
          api "$issues/$PULL_REQUEST/comments" > comments.json
          id=$(jq 'map(select(.user.login == env.COMMENTER and (.body | startswith("<!-- toolgrant -->"))))[-1].id // empty' comments.json)
          if [ -n "$id" ]; then
            api --request PATCH --data-binary @comment.json "$issues/comments/$id" > /dev/null
          else
            api --request POST --data-binary @comment.json "$issues/$PULL_REQUEST/comments" > /dev/null
          fi
