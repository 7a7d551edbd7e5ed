import { stripVTControlCharacters } from "node:util";
import pc from "picocolors";
import { expect, test } from "vitest";
import { planMarkdown } from "../../../../src/core/plan/views/plan-markdown.ts";
import { planText } from "../../../../src/core/plan/views/plan-terminal.ts";
import { connector, grant, review } from "../../../support/manifests.ts";
import { hold, NO_COLORS, planned, tracker } from "../planned.ts";

const payments = (tools) =>
  grant("payments", { tools, to: { groups: ["corp:payments"] }, arguments: { key: { glob: ["PAY-*"] } } });
const support = (max) =>
  grant("support", { tools: ["list_comments"], arguments: { limit: { max } }, to: { groups: ["support"] } });
const flip = {
  subject: "ci-bot",
  groups: ["bots"],
  connector: "tracker",
  tool: "get_issue",
  refused: 214,
  allowed: 0,
  unknown: 0,
};

const PLAN = {
  ...planned(
    tracker(payments(["get_issue"]), support(50), grant("ci-reads", { to: { subjects: ["ci-bot"] } })),
    tracker(payments(["get_issue", "create_issue"]), support(20)),
    { holds: [hold("subject/mallory")] },
  ),
  replay: { since: "7d", calls: 1900, refused: 214, allowed: 0, unknown: 0, flips: [flip] },
};

test("the terminal view leads with who gains and who loses", () => {
  expect(planText(PLAN, NO_COLORS)).toMatchInlineSnapshot(`
    "Access
      + groups corp:payments   tracker.create_issue (write)   key matches PAY-*
      ~ groups support         tracker.list_comments          was: limit is at most 50
                                                              now: limit is at most 20
      - subject ci-bot         tracker.get_issue              214 calls in 7 days would be refused

    Replay
      Of 1,900 calls in 7 days, 214 would now be refused and 0 allowed.
        ci-bot   tracker.get_issue   214 calls would be refused

    Changes
      - Grant/ci-reads   narrows   grants/ci-reads.yaml
      ~ Grant/payments   widens    grants/payments.yaml:1
          @@ spec.tools @@
             review: tracker
             tools:
          +    - create_issue
               - get_issue
             arguments:

      ~ Grant/support    narrows   grants/support.yaml:1
          @@ spec.arguments.limit @@
             arguments:
               limit:
          -      max: 50
          +      max: 20
             to:
               groups:

    Holds
      subject/mallory   incident (by local:ana on 2026-12-24, until restored)

    2 to change, 1 to remove."
  `);
});

test("the Markdown view says the same", () => {
  expect(planMarkdown(PLAN)).toMatchInlineSnapshot(`
    "## toolgrant plan

    **2 to change, 1 to remove.**

    Of 1,900 calls in 7 days, 214 would now be refused and 0 allowed.

    ### Access

    | Who |  | Tool | Conditions | Through |
    | --- | --- | --- | --- | --- |
    | \`groups corp:payments\` | **gains** | \`tracker.create_issue\` (write) | \`key matches PAY-*\` | \`Grant/payments\` |
    | \`groups support\` | changes | \`tracker.list_comments\` | was: \`limit is at most 50\`<br>now: \`limit is at most 20\` | \`Grant/support\` |
    | \`subject ci-bot\` | loses | \`tracker.get_issue\` | 214 calls in 7 days would be refused | \`Grant/ci-reads\` |

    ### Replay

    | Subject | Tool | Would be refused | Would be allowed | Cannot be told |
    | --- | --- | --- | --- | --- |
    | \`ci-bot\` | \`tracker.get_issue\` | 214 |  |  |

    ### Changes

    |  | Object | Access | File |
    | --- | --- | --- | --- |
    | remove | \`Grant/ci-reads\` | narrows | \`grants/ci-reads.yaml\` |
    | change | \`Grant/payments\` | **widens** | \`grants/payments.yaml:1\` |
    | change | \`Grant/support\` | narrows | \`grants/support.yaml:1\` |

    ### Holds

    - \`subject/mallory\`: incident (by \`local:ana\` on \`2026-12-24\`, until restored)

    ### Diffs

    <details><summary><code>Grant/payments</code></summary>

    \`\`\`diff
    @@ spec.tools @@
       review: tracker
       tools:
    +    - create_issue
         - get_issue
       arguments:
    \`\`\`

    </details>

    <details><summary><code>Grant/support</code></summary>

    \`\`\`diff
    @@ spec.arguments.limit @@
       arguments:
         limit:
    -      max: 50
    +      max: 20
       to:
         groups:
    \`\`\`

    </details>"
  `);
});

test("colour changes no text", () => {
  const coloured = planText(PLAN, pc.createColors(true));
  expect(coloured).toContain("\x1b[32m+ groups corp:payments");
  expect(stripVTControlCharacters(coloured)).toBe(planText(PLAN, NO_COLORS));
});

test("a group's row counts the recorded calls of its members", () => {
  const plan = planned(tracker(grant("bots", { to: { groups: ["bots", "idle"] } })), tracker());
  const replay = { ...PLAN.replay, flips: [flip, { ...flip, subject: "cd-bot", refused: 6 }] };
  expect(planText({ ...plan, replay }, NO_COLORS)).toContain(
    "  - groups bots   tracker.get_issue   220 calls in 7 days would be refused\n  - groups idle   tracker.get_issue\n",
  );
});

test("an empty plan says so, after any holds", () => {
  expect(planText(planned(tracker(), tracker()), NO_COLORS)).toBe("No changes.");
  expect(planMarkdown(planned([], []))).toBe("## toolgrant plan\n\n**No changes.**");
  expect(planText(planned([], [], { holds: [hold("grant/a", { until: "valid-commit" })] }), NO_COLORS)).toBe(
    "Holds\n  grant/a   incident (by local:ana on 2026-12-24, until a valid commit is applied)\n\nNo changes.",
  );
});

test("a change to a Connector is said once for all who use it", () => {
  const grants = [
    grant("a", { tools: ["get_issue", "list_comments"], to: { groups: ["a", "b"] } }),
    grant("ci", { to: { subjects: ["ci"] } }),
  ];
  const plan = planned(tracker(...grants), [
    connector("tracker", { limits: { callTime: "2m" } }),
    review(),
    ...grants,
  ]);
  expect(planText(plan, NO_COLORS)).toContain(
    "Access\n  ~ groups a, b; subjects ci   2 tools of tracker   raises limits.callTime to 2m\n\n",
  );
});

test("a new Review is shown in outline, and a deleted object by name", () => {
  const created = planText(planned([], tracker()), NO_COLORS);
  expect(created).toContain("+    create_issue:\n      +      effect: write\n      +    get_issue:");
  expect(created).toMatch(/… \d+ more lines in reviews\/tracker.yaml/);
  expect(planText(planned(tracker(), []), NO_COLORS)).toMatch(
    /Review\/tracker +neutral +reviews\/tracker.yaml\n\n2 to remove\.$/,
  );
});

test("a plan too long for a comment keeps the access diff and the notices, and says what it cut", () => {
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));
  const [gain, loss] = ["gain", "loss"].map((change) => PLAN.access.find((row) => row.change === change));
  const rows = (length, row) => many(length, (index) => ({ ...row, who: { groups: [`team-${index}`] } }));
  const long = {
    ...PLAN,
    access: rows(400, gain),
    changes: many(2000, (index) => ({ ...PLAN.changes[1], name: `g${index}` })),
    notices: [
      { type: "credential_to_new_host", connector: "tracker", secret: "S", origin: "https://other.example" },
    ],
  };
  const whole = planMarkdown(long);
  const cut = planMarkdown({ ...long, access: [...rows(5000, loss), ...long.access] });

  for (const markdown of [whole, cut]) {
    expect(markdown.length).toBeLessThanOrEqual(65_536);
    expect(markdown.match(/\*\*gains\*\*/g)).toHaveLength(400);
    expect(markdown).toContain("https://other.example");
  }
  const changesShown = whole.match(/^\| change \|/gm).length;
  expect(whole).toContain(
    `Cut to fit one comment:** ${(2000 - changesShown).toLocaleString("en-US")} of 2,000 changes, `,
  );
  expect(cut).toMatch(/Cut to fit one comment:\*\* [\d,]+ of 5,400 access rows/);
});
