import { Check } from "typebox/value";
import { expect, test } from "vitest";
import { listAccess } from "../../../src/core/plan/access.ts";
import { AccessRowSchema } from "../../../src/core/plan/access-format.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, review } from "../../support/manifests.ts";
import { tracker } from "./planned.ts";

const { policy } = compiled(
  ...tracker(
    grant("all", { tools: ["list_comments"], to: { everyone: true } }),
    grant("bots", { tools: ["create_issue"], to: { subjects: ["cd", "ci"] } }),
    grant("lapsed", { expires: "2026-12-24" }),
    grant("reads", { arguments: { key: { glob: ["PAY-*"] } }, expires: "2026-12-25" }),
  ),
  connector("wiki", { enabled: false }),
  review("wiki"),
  grant("wiki", { review: "wiki" }),
);
const list = (query = {}) =>
  listAccess(policy, { holds: [], at: Date.parse("2026-12-25T12:00:00Z"), ...query });

test("a row says who may call which tool, and on what conditions", () => {
  const rows = list({ tool: "get_issue" });
  expect(rows).toEqual([
    {
      connector: "tracker",
      tool: "get_issue",
      effect: "read",
      who: { groups: ["payments"] },
      grant: "reads",
      rules: ["key matches PAY-*"],
      expires: "2026-12-25",
    },
  ]);
  expect(Check(AccessRowSchema, rows[0])).toBe(true);
});

test.each([
  [{}, "bots reads all"],
  [{ tool: "tracker.create_issue" }, "bots"],
  [{ tool: "tracker__create_issue" }, "bots"],
  [{ subject: "ci" }, "bots all"],
  [{ subject: "ana", memberships: [{ groups: [] }, { groups: ["payments"] }] }, "reads all"],
  [{ subject: "ci", memberships: [] }, ""],
  [{ memberships: [{ groups: ["payments"] }] }, "reads all"],
  [{ holds: ["grant/reads", "tool/tracker/create_issue"] }, "all"],
  [{ holds: ["connector/tracker"] }, ""],
  [{ holds: ["subject/ci"], subject: "ci" }, ""],
  [{ holds: ["subject/ci", "subject/cd"] }, "reads all"],
])("asking with %j gives the Grants %j", (query, grants) => {
  expect(
    list(query)
      .map((row) => row.grant)
      .join(" "),
  ).toBe(grants);
});

test("a held subject is left out of an audience", () => {
  expect(list({ holds: ["subject/ci"], tool: "create_issue" })).toMatchObject([
    { who: { subjects: ["cd"] } },
  ]);
});

test("what gives no access can be listed, with the reason", () => {
  const rows = list({ holds: ["grant/reads"], tool: "get_issue", inactive: true });
  expect(rows.map((row) => `${row.grant} ${row.inactive}`)).toEqual([
    "lapsed expired",
    "reads held",
    "wiki disabled",
  ]);
});
