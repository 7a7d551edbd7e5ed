import { expect, test } from "vitest";
import { driftMarkdown } from "../../../../src/core/plan/views/drift-markdown.ts";
import { driftText } from "../../../../src/core/plan/views/drift-terminal.ts";
import { realCatalogs } from "../../../support/catalogs.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS } from "../../../support/manifests.ts";
import { catalogOf, drifted } from "../drifted.ts";
import { NO_COLORS, tracker } from "../planned.ts";

const { get_issue, list_comments } = TRACKER_TOOLS;
const upstream = drifted(tracker(grant()), {
  list_comments,
  get_issue: { ...get_issue, description: "Fetch it." },
  search: get_issue,
});
const DRIFT = {
  ...upstream,
  drift: [
    { type: "git", kind: "Grant", name: "new", summary: "is in git, and not yet applied" },
    { type: "database", kind: "Grant", name: "reads", summary: "was edited by hand" },
    { type: "credential", kind: "Connector", name: "tracker", summary: "has another secret at its source" },
    ...upstream.drift,
  ],
  unchecked: [{ type: "upstream", name: "wiki", reason: "it is unreachable" }],
};

test("the terminal view leads with lost tools, and says what to do about each type", () => {
  expect(driftText(DRIFT, NO_COLORS)).toMatchInlineSnapshot(`
    "Changed upstream
      tracker.get_issue changed compatibly; quarantined
        * rewords the description
        Touches Grant/reads.
          @@ -1,4 +1,4 @@
          -description: Fetch one issue.
          +description: Fetch it.
           inputSchema:
             type: object
             properties:

      tracker.create_issue is no longer listed; quarantined
        No Grant gives it.

      Next: Read the changes. To accept them, run "toolgrant review tracker --update-grants" and commit the result.

    Credentials
      Connector/tracker has another secret at its source

      Next: To use a changed secret, give its Connector a new auth.revision and run "toolgrant review". Otherwise put the old secret back.

    Edited in the database
      Grant/reads was edited by hand

      Next: A controller heals these within a minute; without one, run "toolgrant apply". Find out who writes to the database.

    Not yet applied
      Grant/new is in git, and not yet applied

      Next: Run "toolgrant plan", then "toolgrant apply". With a controller, "toolgrant status" says what it waits for.

    Not reviewed (not drift; nobody can call these)
      tracker: search

    Not checked
      upstream wiki: it is unreachable

    5 differences: 1 git, 1 database, 1 credential, 2 upstream. 2 tools cannot be called."
  `);
});

test("the Markdown view says the same", () => {
  expect(driftMarkdown(DRIFT)).toMatchInlineSnapshot(`
    "## toolgrant drift

    **5 differences: 1 git, 1 database, 1 credential, 2 upstream. 2 tools cannot be called.**

    ### Changed upstream

    **Next:** Read the changes. To accept them, run \`toolgrant review tracker --update-grants\` and commit the result.

    - **\`tracker.get_issue\`** changed compatibly; quarantined
      - rewords the description
      - Touches \`Grant/reads\`.
    - **\`tracker.create_issue\`** is no longer listed; quarantined
      - No Grant gives it.

    ### Credentials

    **Next:** To use a changed secret, give its Connector a new \`auth.revision\` and run \`toolgrant review\`. Otherwise put the old secret back.

    - **\`Connector/tracker\`** has another secret at its source

    ### Edited in the database

    **Next:** A controller heals these within a minute; without one, run \`toolgrant apply\`. Find out who writes to the database.

    - **\`Grant/reads\`** was edited by hand

    ### Not yet applied

    **Next:** Run \`toolgrant plan\`, then \`toolgrant apply\`. With a controller, \`toolgrant status\` says what it waits for.

    - **\`Grant/new\`** is in git, and not yet applied

    ### Not reviewed (not drift; nobody can call these)

    - \`tracker\`: \`search\`

    ### Not checked

    - upstream \`wiki\`: it is unreachable

    ### Diffs

    <details><summary><code>tracker.get_issue</code></summary>

    \`\`\`diff
    @@ -1,4 +1,4 @@
    -description: Fetch one issue.
    +description: Fetch it.
     inputSchema:
       type: object
       properties:
    \`\`\`

    </details>"
  `);
});

test("no drift is not claimed for what was not checked", () => {
  const none = { formatVersion: 1, drift: [], newTools: [], unchecked: [] };
  expect(driftText(none, NO_COLORS)).toBe("No drift.");
  expect(driftText({ ...none, unchecked: DRIFT.unchecked }, NO_COLORS)).toMatch(
    /No drift in what could be checked\.$/,
  );
});

const dated = realCatalogs().filter(({ name }) => name.startsWith("github@"));

test.skipIf(dated.length < 2)(
  "six months of GitHub's catalog read as one entry for each changed tool",
  () => {
    const [first, last] = [dated[0].tools, dated.at(-1).tools];
    const { tools } = catalogOf(first);
    const state = [
      connector("github"),
      review("github", {
        tools: reviewed(Object.fromEntries(tools.map(({ name, definition }) => [name, definition]))),
      }),
      grant("code", { review: "github", tools: ["search_code"] }),
    ];
    const digests = new Set(catalogOf(last).tools.map(({ digest }) => digest));
    const moved = tools.filter(({ digest }) => !digests.has(digest));
    const drift = drifted(state, last);
    const [text, markdown] = [driftText(drift, NO_COLORS), driftMarkdown(drift)];

    expect(moved.length).toBeGreaterThan(20);
    expect(drift.drift).toHaveLength(moved.length);
    expect(text).toMatch(
      /^Changed upstream\n {2}github\.search_code changed .*\n( {4}\* .*\n)+ {4}Touches Grant\/code\./,
    );
    expect(markdown.length).toBeLessThanOrEqual(65_536);
    for (const { name } of moved) {
      expect(text).toMatch(
        new RegExp(`^ {2}github\\.${name} (is no longer listed|changed .*\\n {4}\\* \\w)`, "m"),
      );
      expect(markdown).toContain(`- **\`github.${name}\`**`);
    }
  },
);
