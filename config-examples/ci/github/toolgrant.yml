# Validates every change, and comments the plan on each pull request.
# Belongs in .github/workflows/. Make "check" a required status check.
#
# Set the repository variable TOOLGRANT_PACKAGE to the URL of a tarball made with `npm pack`, or to a
# git URL such as git+https://HOST/toolgrant.git#COMMIT. If pull requests from forks do not get that
# variable, write the URL below instead.
name: toolgrant

# Never pull_request_target: a pull request from a fork must get no secret and no token that can write.
on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: toolgrant-${{ github.ref }}
  cancel-in-progress: true

env:
  CONFIG_DIR: "."
  TOOLGRANT_PACKAGE: ${{ vars.TOOLGRANT_PACKAGE }}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      # For a pull request this is the merge result, whose first parent is the base branch.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # If the base is not valid, the plan looks back for a commit that is.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Outside the checkout, so that a pull request's .npmrc has no say.
      - name: Install toolgrant
        working-directory: ${{ runner.temp }}
        run: |
          npm install --prefix toolgrant "${TOOLGRANT_PACKAGE:?Set the repository variable TOOLGRANT_PACKAGE}"
          echo "$PWD/toolgrant/node_modules/.bin" >> "$GITHUB_PATH"
      # Before a merge this only annotates, and the plan decides. The plan fails on the same errors, except those that
      # the base already has in a team's folder, so one team's mistake does not block the others.
      - name: Validate
        continue-on-error: ${{ github.event_name != 'push' }}
        run: toolgrant -C "$CONFIG_DIR" validate --format github
      - name: Plan
        if: github.event_name != 'push'
        env:
          BASE: ${{ github.event.merge_group.base_sha }}
        run: |
          toolgrant -C "$CONFIG_DIR" plan --against "${BASE:-HEAD^1}" --format markdown > "$RUNNER_TEMP/plan.md"
          cat "$RUNNER_TEMP/plan.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: github.event_name == 'pull_request'
        with:
          name: toolgrant-plan
          path: ${{ runner.temp }}/plan.md
          overwrite: true

  # The only job that can write, and it checks nothing out. A fork's plan is in the summary of "check".
  comment:
    needs: check
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        if: needs.check.result == 'success'
        with:
          name: toolgrant-plan
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        shell: bash
        run: |
          # An earlier plan must not stay up beside a change that has none.
          [ -f plan.md ] || echo "There is no plan, because the toolgrant check failed." > plan.md
          { echo "<!-- toolgrant -->"; cat plan.md; } > comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- toolgrant -->"))) | .id'
          id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@comment.md
          fi
