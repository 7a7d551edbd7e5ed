import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maxToolRoundsOf } from "../../../src/core/manifest/templates/constraints.ts";
import { parseTemplateFile } from "../../../src/core/manifest/templates/parse.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { decide } from "../../../src/core/policy/decide.ts";
import { compiled, compileFiles } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, TRACKER_URL, toFiles, toYaml } from "../../support/manifests.ts";
import { profileWith, template, templated } from "../../support/templates.ts";

const DIGEST_WITHOUT_TEMPLATE = "sha256:0ee4dbc436f1d2f41d773eb8c8b4bf47e1568eb56ef17478df79ce55035f8d6d";

const SETTINGS = {
  url: "https://${settings.site}.tracker.example/teams/${settings.team}/mcp?view=${settings.team}",
  headers: { "X-Team": "${settings.team}" },
  settings: { site: "Give the site.", team: "Give the team's key." },
};
const ANA = { subject: "ana", groups: ["payments"] };

const compileWith = (spec, ...manifests) => compileFiles(toFiles(...manifests), profileWith(template(spec)));
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const specOf = ({ objects }) => objects.find(({ manifest }) => manifest.kind === "Connector")?.manifest.spec;

function decisionCode({ policy }, tool, args, caller = ANA) {
  const decision = decide(assumedSnapshot(policy), { caller, connector: "tracker", tool, arguments: args });
  return decision.refusal?.code ?? "allowed";
}

test("a Connector without a template keeps the digest that it had before templates existed", () => {
  const auth = { type: "bearer", secret: { file: "tracker" } };

  for (const spec of [{ auth }, { auth, maxToolRounds: 1 }])
    expect(compiled(connector("tracker", spec)).objects[0].digest).toBe(DIGEST_WITHOUT_TEMPLATE);
});

test("a setting's value cannot break out of its placeholder in the URL or a header", () => {
  const pieces = fc.constantFrom(
    "/",
    "..",
    ".",
    "?",
    "#",
    "&",
    "=",
    "@",
    "%2e",
    "%",
    "\\",
    " ",
    "é",
    "a",
    "$&",
    ":",
  );
  const text = fc.array(pieces, { minLength: 1, maxLength: 4 }).map((some) => some.join(""));
  let resolved = 0;

  fc.assert(
    fc.property(fc.oneof(fc.constant("eu"), text), text, (site, team) => {
      const result = compileWith(SETTINGS, templated({ settings: { site, team } }));
      if (!result.valid) return void expect(new Set(codes(result))).toEqual(new Set(["invalid_value"]));
      resolved++;
      const { url, headers } = specOf(result);
      const { host, pathname, searchParams, hash } = new URL(url);
      expect([host, hash]).toEqual([`${site}.tracker.example`, ""]);
      expect(pathname.split("/").map(decodeURIComponent)).toEqual(["", "teams", team, "mcp"]);
      expect([...searchParams]).toEqual([["view", team]]);
      expect(headers).toEqual({ "X-Team": encodeURIComponent(team) });
    }),
    { seed: 5, numRuns: 200 },
  );

  expect(resolved).toBeGreaterThan(50);
});

const given = { site: "eu", team: "pay" };
const bearer = { type: "bearer", secret: { file: "a" } };

test.each([
  [{}, { template: "trakcer" }, "unknown_template", 'Did you mean "tracker"?'],
  [{}, { url: TRACKER_URL }, "conflict", "spec.url is fixed by the template"],
  [{ url: undefined }, {}, "missing_field", "spec.url is missing"],
  [SETTINGS, { settings: { site: "eu" } }, "missing_setting", "Give the team's key."],
  [SETTINGS, { settings: { ...given, teem: "a" } }, "unknown_setting", 'Did you mean "team"?'],
  [SETTINGS, { settings: { ...given, team: "${TEAM}" } }, "invalid_value", "has a variable"],
  [SETTINGS, { settings: { ...given, team: "a\u200b" } }, "invalid_value", "no invisible character"],
  [SETTINGS, { settings: given, headers: { "x-team": "hr" } }, "conflict", "is set by the template"],
  [{ auth: { types: ["oauth2"] } }, { auth: bearer }, "conflict", "must be oauth2"],
  [{ auth: { types: ["bearer"], scheme: "Token" } }, { auth: bearer }, "conflict", "must be Token"],
  [{}, { providers: { slack: {} } }, "conflict", "fronts providers"],
  [{}, { adminSecret: { file: "a" } }, "conflict", "fronts providers"],
  [{}, { terms: { tools: {} } }, "unknown_field", 'no field "terms"'],
  [{}, { maxToolRounds: 11 }, "invalid_value", "at most 10"],
  [{}, { template: undefined }, "missing_field", 'has no "url"'],
  [{}, { template: undefined, url: TRACKER_URL, settings: given }, "conflict", "goes with a template"],
])(
  "a Connector that does not fit its template has one error, and grants nothing (%#)",
  (templateSpec, spec, code, words) => {
    const result = compileWith(templateSpec, templated(spec), review(), grant());

    expect(result.diagnostics).toMatchObject([
      { code, file: "connectors/tracker.yaml", message: expect.stringContaining(words) },
    ]);
    expect(decisionCode(result, "get_issue", { key: "A" })).toBe("not_granted");
  },
);

test("a prerequisite blocks an enabled Connector until its field has the value", () => {
  const templateSpec = {
    settings: { isolated: "Say true once it is." },
    prerequisites: [{ field: "settings.isolated", equals: "true", description: "Isolate the server." }],
  };
  const given = (settings) => compileWith(templateSpec, templated({ settings }), review(), grant());

  for (const blocked of [given(undefined), given({ isolated: false })]) {
    expect(blocked.diagnostics).toMatchObject([{ severity: "warning", code: "prerequisite_unmet" }]);
    expect(decisionCode(blocked, "get_issue", { key: "A" })).toBe("connector_disabled");
  }
  expect(decisionCode(given({ isolated: true }), "get_issue", { key: "A" })).toBe("allowed");
});

test("a Grant can tighten a template's rule, and replace only a rule under unlessRuled", () => {
  const tools = {
    list_comments: { arguments: { limit: { max: 50 } }, unlessRuled: { key: { equals: "PAY-1" } } },
    create_issue: { never: ["key", "undeclared"] },
  };
  const compileWithRules = (rules) =>
    compileWith(
      { tools: { ...tools, get_issue: {} } },
      templated(),
      review(),
      grant("reads", { tools: [{ name: "list_comments", arguments: rules }, "create_issue"] }),
    );
  const comments = (rules, args) => decisionCode(compileWithRules(rules), "list_comments", args);

  expect(comments({}, { key: "PAY-1", limit: 50 })).toBe("allowed");
  expect(comments({}, { key: "HR-1", limit: 50 })).toBe("argument_not_allowed");
  expect(comments({ key: { glob: ["HR-*"] } }, { key: "HR-1", limit: 50 })).toBe("allowed");
  expect(comments({ limit: { max: 99, optional: true } }, { key: "PAY-1", limit: 51 })).toBe(
    "argument_not_allowed",
  );
  expect(comments({ limit: { max: 99, optional: true } }, { key: "PAY-1" })).toBe("argument_not_allowed");
  expect(comments({ limit: { max: 5 } }, { key: "PAY-1", limit: 6 })).toBe("argument_not_allowed");
  expect(decisionCode(compileWithRules({}), "create_issue", { title: "a" })).toBe("allowed");
  expect(decisionCode(compileWithRules({}), "create_issue", { title: "a", key: "b" })).toBe(
    "argument_not_allowed",
  );
});

test("a Grant that has no rule for an argument under mustRule, or names an unlisted tool, is an error and allows nothing", () => {
  const tools = { get_issue: { mustRule: ["key"] }, list_comments: {} };
  const result = compileWith(
    { tools },
    templated(),
    review(),
    grant("reads", { tools: ["get_issue", "create_issue"] }),
  );

  expect(result.diagnostics).toMatchObject([
    { code: "rule_required", file: "grants/reads.yaml", line: 8 },
    { code: "tool_not_reviewable", message: expect.stringContaining("does not list it") },
  ]);
  expect(decisionCode(result, "get_issue", { key: "A" })).toBe("not_granted");
  expect(decisionCode(result, "create_issue", { title: "A" })).toBe("not_granted");
});

test.each([
  ["renamed", { arguments: { key: { glob: ["*"] } } }, { properties: { id: { type: "string" } } }],
  [
    "renamed in an open schema",
    { mustRule: ["key"] },
    { properties: { id: {} }, additionalProperties: true },
  ],
  [
    "of another type",
    { inRuns: { key: { equals: "${project}" } } },
    { properties: { key: { type: "array" } } },
  ],
  [
    "now required",
    { unlessRuled: { key: { absent: true } } },
    { properties: { key: {} }, required: ["key"] },
  ],
  ["required and never sent", { never: ["key"] }, { properties: { key: {} }, required: ["key"] }],
])("a tool whose constrained argument is %s cannot be reviewed", (_what, constraints, schema) => {
  const tools = reviewed({ get_issue: { inputSchema: { type: "object", ...schema } } });
  const result = compileWith(
    { tools: { get_issue: constraints } },
    templated(),
    review("tracker", { tools }),
  );

  expect(result.diagnostics).toMatchObject([
    { code: "tool_not_reviewable", message: expect.stringContaining('"key" no longer fits') },
  ]);
});

test("repeating the template's maxToolRounds keeps the digest, and another number overrides it", () => {
  const [omitted, same, one] = [undefined, 4, 1].map(
    (maxToolRounds) => compileWith({ maxToolRounds: 4 }, templated({ maxToolRounds })).objects[0],
  );

  expect(same.digest).toBe(omitted.digest);
  expect([omitted, one].map(({ manifest }) => maxToolRoundsOf(manifest))).toEqual([4, 1]);
});

describe("a change of template in a plan", () => {
  const limited = (max) => ({ list_comments: { arguments: { limit: { max } } } });
  const objectsWith = (tools) =>
    compileWith(
      { tools: { get_issue: {}, list_comments: {}, create_issue: {}, ...tools } },
      templated(),
      review(),
      grant("reads", { tools: ["get_issue", "list_comments"] }),
    ).objects;
  const planOf = (live, desired) => makePlan({ live, desired, holds: [], generation: null });

  test.each([
    ["widens", limited(50), limited(99)],
    ["narrows", limited(50), limited(5)],
    ["widens", limited(50), {}],
    ["narrows", {}, { list_comments: { unlessRuled: { limit: { absent: true } } } }],
    ["mixed", limited(50), { list_comments: { arguments: { key: { equals: "A" } } } }],
  ])("%s the Connector and the Grant's tool (%#)", (access, before, after) => {
    const plan = planOf(objectsWith(before), objectsWith(after));

    expect(plan.changes).toMatchObject([
      { kind: "Connector", access, diff: expect.stringContaining("list_comments") },
    ]);
    expect(plan.access).toMatchObject([{ change: "change", tool: "list_comments", access }]);
  });

  test("widens when the Connector drops its template", () => {
    const bare = compiled(connector(), review(), grant("reads", { tools: ["get_issue", "list_comments"] }));
    const plan = planOf(objectsWith(limited(50)), bare.objects);

    expect(plan.changes).toMatchObject([{ kind: "Connector", access: "widens" }]);
    expect(plan.access).toMatchObject([{ tool: "list_comments", access: "widens" }]);
  });
});

test.each([
  [{ url: "https://a.example/${settings.team}" }, "6:8: spec.url uses a setting that spec.settings lacks"],
  [{ url: "https://a.example/${HOME}" }, "spec.url has a variable"],
  [{ headers: { Authorization: "a" } }, "would put a credential"],
  [{ tools: { a: { mustRul: ["b"] } } }, 'Did you mean "mustRule"?'],
  [{ tools: { a: null } }, "spec.tools.a is null"],
  [{ tools: { a: { arguments: { b: { min: 2, max: 1 } } } } }, "min above max"],
  [{ tools: { a: { arguments: { b: { equals: "${project}" } } } } }, "Move that rule to inRuns"],
  [{ providers: { arguments: { get_isue: { argument: "key" } } } }, 'Did you mean "get_issue"?'],
])("an error in a template is reported with its line and column (%#)", (spec, words) => {
  const { templates, mistakes } = parseTemplateFile("t.yaml", Buffer.from(toYaml(template(spec))));

  expect([templates, mistakes]).toEqual([[], [expect.stringContaining(words)]]);
  expect(mistakes[0]).toMatch(/^t\.yaml:\d+:\d+: /);
});
