# Fails when what is enforced differs from git, or a server differs from its Review.
# Belongs in .github/workflows/, and needs a runner that can reach the database. It reads the
# controller's last discoveries, so give each Connector a `discovery.every`.
#
# Create the environment "toolgrant-drift", limit it to the default branch, and give it the secret
# TOOLGRANT_DATABASE_URL. A repository secret would be open to a workflow on any branch.
name: toolgrant drift

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

permissions: {}

env:
  CONFIG_DIR: "."
  TOOLGRANT_PACKAGE: ${{ vars.TOOLGRANT_PACKAGE }}

jobs:
  drift:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: toolgrant-drift
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install toolgrant
        working-directory: ${{ runner.temp }}
        run: |
          npm install --prefix toolgrant "${TOOLGRANT_PACKAGE:?Set the repository variable TOOLGRANT_PACKAGE}"
          echo "$PWD/toolgrant/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Report drift
        env:
          TOOLGRANT_DATABASE_URL: ${{ secrets.TOOLGRANT_DATABASE_URL }}
        run: |
          # Without it, toolgrant would compare git with an empty embedded database.
          : "${TOOLGRANT_DATABASE_URL:?Set this secret in the environment toolgrant-drift}"
          status=0
          toolgrant -C "$CONFIG_DIR" drift --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
          if [ "$status" -eq 2 ]; then echo "::error title=toolgrant::There is drift: see this run's summary."; fi
          exit "$status"
