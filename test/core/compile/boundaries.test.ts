import { describe, expect, test } from "vitest";
import { applicablePart } from "../../../src/core/compile/applicable.ts";
import { compile } from "../../../src/core/compile/compile.ts";
import { manifestKey } from "../../../src/core/manifest/manifest.ts";
import { parseManifestFile } from "../../../src/core/manifest/parse.ts";
import { unreadFile } from "../../../src/core/manifest/parsed-file.ts";
import { renderManifest } from "../../../src/core/manifest/render.ts";
import { holdsForInvalidCommit } from "../../../src/core/plan/invalid-commit.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { compileFiles, PROFILE } from "../../support/compiled.ts";
import { boundary, connector, grant, policyTest, review, toFiles, toYaml } from "../../support/manifests.ts";
import { profileWith, template, templated } from "../../support/templates.ts";

const CENTRAL = toFiles(connector(), review());
const SUPPORT = { groups: ["support"] };
const own = (name = "reads", spec = {}) => grant(name, { to: SUPPORT, ...spec });
const over = (paths, one) => ({ ...one, spec: { ...one.spec, paths } });

/** Support's Boundary with these ceilings, and these manifests in its folder. */
const repository = (ceilings, ...manifests) => ({
  ...CENTRAL,
  "boundaries.yaml": toYaml(boundary("support", ...ceilings)),
  "teams/support/all.yaml": toYaml(...manifests),
});
const found = (files) => compileFiles(files).diagnostics.map(({ code, file }) => `${code} ${file}`);
const liveOf = (files) =>
  new Map(compileFiles(files).objects.map((object) => [manifestKey(object.manifest), object]));

/** What a controller that has applied `before` makes of `after`. */
function applied(before, after, unread = []) {
  const live = liveOf(before);
  const part = applicablePart(compile([...compileFiles(after).files, ...unread], PROFILE, live), live);
  if (part.kind === "invalid") return part.errors.map(({ code, file }) => `${code} ${file}`);
  return {
    grants: part.compiled.policy.grants.map(({ grant }) => `${grant.metadata.name} ${grant.spec.to.groups}`),
    stopped: part.stopped.map(({ folder }) => folder),
  };
}

describe("a ceiling", () => {
  const FINANCE = { by: ["finance"] };
  test.each([
    [
      {},
      { tools: ["create_issue"] },
      'No ceiling has that tool. The closest (boundaries.yaml:9) has "get_issue".',
    ],
    [{}, { to: { everyone: true } }, "needs an audience within groups support."],
    [{}, { to: { subjects: ["ana"] } }, "needs an audience within groups support."],
    [{ arguments: { key: { glob: ["SUP-*"] } } }, {}, "needs a rule that key matches SUP-*."],
    [{ approval: FINANCE }, {}, 'needs approval by "finance".'],
    [{ approval: FINANCE }, { approval: { by: ["finance", "support"] } }, 'needs approval by "finance".'],
    [{ approval: FINANCE }, { onRequest: { ...FINANCE, for: "1h" } }, 'needs approval by "finance".'],
    [{ onRequest: { ...FINANCE, for: "1h" } }, {}, 'needs onRequest by "finance", for at most 1h.'],
    [{ onRequest: { ...FINANCE, for: "1h" } }, { onRequest: { ...FINANCE, for: "61m" } }, "for at most 1h."],
    [{ rate: "60/minute" }, { rate: "2/second" }, "needs a rate of at most 60/minute."],
    [{ expires: "2027-03-31" }, { expires: "2027-04-01" }, "needs an expiry by 2027-03-31."],
  ])("%j refuses %j", (ceiling, spec, words) => {
    expect(compileFiles(repository([ceiling], own("reads", spec))).diagnostics).toEqual([
      expect.objectContaining({
        severity: "error",
        code: "outside_boundary",
        file: "teams/support/all.yaml",
        message: expect.stringContaining(words),
      }),
    ]);
  });

  test("is chosen for each tool, the closest is named, and by itself it grants nothing", () => {
    const ceilings = [
      { tools: ["create_issue"], to: { groups: ["leads"] }, approval: FINANCE, rate: "1/day" },
      { tools: ["create_issue"], approval: FINANCE },
      {},
    ];
    const tools = ["get_issue", "create_issue"];
    expect(found(repository(ceilings, own("both", { tools, approval: FINANCE })))).toEqual([]);
    const [error, ...others] = compileFiles(repository(ceilings, own("both", { tools }))).diagnostics;
    expect(others).toEqual([]);
    expect(error).toMatchObject({
      line: 9,
      message:
        'Grant "both" gives "create_issue" beyond Boundary "support". The closest ceiling (boundaries.yaml:19) needs approval by "finance". Narrow the Grant, or ask for a wider ceiling.',
    });
    expect(compileFiles(repository(ceilings)).policy.grants).toEqual([]);
  });

  test("shares its rate among the Grants that one caller may have", () => {
    const ceiling = { tools: ["get_issue", "list_comments"], to: { everyone: true }, rate: "60/minute" };
    const errors = (...specs) =>
      compileFiles(repository([ceiling], ...specs.map((spec, n) => own(`g${n}`, spec))))
        .diagnostics.filter(({ severity }) => severity === "error")
        .map(({ message }) => message);
    const of = (subject, rate) => ({ to: { subjects: [subject] }, rate });

    expect(errors({ rate: "60/minute", tools: ceiling.tools })).toEqual([]);
    expect(errors({ rate: "30/minute" }, { rate: "30/minute" })).toEqual([]);
    expect(errors(of("ana", "50/minute"), of("bo", "50/minute"), { rate: "10/minute" })).toEqual([]);
    expect(errors(of("ana", "50/minute"), { rate: "11/minute" })).toHaveLength(1);
    expect(
      errors({ rate: "60/minute" }, { rate: "1/minute", tools: ["list_comments"], to: { groups: ["x"] } }),
    ).toEqual([expect.stringContaining('needs a rate that, added to that of "g0", is at most 60/minute.')]);
  });

  const KEYS = { arguments: { key: { glob: ["SUP-*"] } } };
  const RATE = { rate: "60/minute" };
  const KEY_OFF_BY_DEFAULT = template({
    tools: { get_issue: {}, list_comments: {}, create_issue: { unlessRuled: { key: { absent: true } } } },
  });
  test.each([
    [
      "the Boundary is tightened",
      { "boundaries.yaml": toYaml(boundary("support", { tools: ["get_issue"] })) },
    ],
    [
      "another Grant takes the rate",
      { "teams/support/a.yaml": toYaml(own("first", { tools: ["create_issue"], ...RATE })) },
      RATE,
    ],
    ["the Connector gets a template whose default the Grant lifts", toFiles(templated())],
  ])("holds a Grant that fitted and is not parsed again, when %s", (_, change, terms = {}) => {
    const parse = (files) =>
      Object.entries(files).map(([file, text]) => parseManifestFile(file, Buffer.from(text)));
    const errors = (files) =>
      compile(files, profileWith(KEY_OFF_BY_DEFAULT))
        .diagnostics.filter(({ severity }) => severity === "error")
        .map(({ code, file }) => `${code} ${file}`);
    const ceiling = { tools: ["create_issue"], ...terms };
    const before = parse(repository([ceiling], own("writes", { ...ceiling, ...KEYS })));
    const after = [...before.filter(({ file }) => !(file in change)), ...parse(change)];

    const refused = ["outside_boundary teams/support/all.yaml"];
    expect([before, after, after, before].map(errors)).toEqual([[], refused, refused, []]);
  });

  test("is checked like a Grant, and renders as it was written", () => {
    expect(compileFiles(repository([{}, { tools: ["get_isue"] }], own())).diagnostics).toMatchObject([
      { code: "unknown_tool", file: "boundaries.yaml", line: 17 },
    ]);
    expect(found(repository([{}, { to: { project: "gone" } }], own()))).toEqual([
      "unknown_project boundaries.yaml",
    ]);
    expect(found(repository([{}, { expires: "soon" }], own()))).toEqual(["invalid_value boundaries.yaml"]);
    const text = renderManifest(liveOf(repository([{}])).get("Boundary/support").manifest);
    expect(text).toContain("- get_issue");
    expect(text).not.toContain("{}");
  });
});

describe("paths", () => {
  const beyond = toYaml(own("wide", { to: { everyone: true } }));

  test.each([
    ["teams/support/deep/er/x.yaml", true],
    ["Teams/SUPPORT/x.yaml", true],
    ["teams/support-eu/x.yaml", false],
    ["teams/support.yaml", false],
    ["old/teams/support/x.yaml", false],
  ])("%s is bounded: %s", (file, isBounded) => {
    expect(found({ ...repository([{}], own()), [file]: beyond })).toEqual(
      isBounded ? [`outside_boundary ${file}`] : [],
    );
  });

  test.each(["teams/support", "/teams/support/", "./teams//support/."])("%s is the same folder", (path) => {
    const typed = { ...repository([{}]), "boundaries.yaml": toYaml(over([path], boundary("support", {}))) };
    expect(liveOf(typed).get("Boundary/support").digest).toBe(
      liveOf(repository([{}])).get("Boundary/support").digest,
    );
  });

  test.each(["teams/docs/../support/", "teams/*/", "teams\\support", "/", "."])("%s is refused", (path) => {
    const files = { ...CENTRAL, "boundaries.yaml": toYaml(over([path], boundary("support", {}))) };
    expect(found(files)).toEqual(["invalid_value boundaries.yaml"]);
  });

  test("one that matches nothing is a warning, with the folder that was meant", () => {
    const files = {
      ...repository([{}], own()),
      "boundaries.yaml": toYaml(over(["teams/suport"], boundary("support", {}))),
    };
    expect(compileFiles(files).diagnostics).toMatchObject([
      {
        severity: "warning",
        code: "empty_boundary",
        message: expect.stringContaining('Did you mean "teams/support/"?'),
      },
    ]);
  });

  test("nested Boundaries all apply, and an error stops the innermost folder", () => {
    const all = over(["teams"], boundary("all", { to: { everyone: true } }));
    const base = { ...repository([{}, { tools: ["create_issue"] }], own()), "all.yaml": toYaml(all) };
    const after = {
      ...base,
      "teams/support/more.yaml": toYaml(own("writes", { tools: ["create_issue"] })),
      "teams/docs.yaml": toYaml(grant("docs")),
    };
    expect(compileFiles(after).diagnostics).toMatchObject([
      { message: expect.stringContaining('Boundary "all"') },
    ]);
    expect(applied(base, after)).toEqual({
      grants: ["docs payments", "reads support"],
      stopped: ["teams/support/"],
    });
  });
});

describe("what is applied", () => {
  const base = {
    ...repository([{}], own()),
    "docs.yaml": toYaml(boundary("docs", {})),
    "teams/docs/all.yaml": toYaml(grant("docs", { to: { groups: ["docs"] } })),
  };
  const BOTH = ["docs docs", "reads support"];
  const docsStopped = { grants: BOTH, stopped: ["teams/docs/"] };
  const inDocs = (...manifests) => ({ ...base, "teams/docs/more.yaml": toYaml(...manifests) });

  test("a team's folder holds only Grants and Tests, even a Boundary over the Boundaries", () => {
    const rogue = over(["boundaries.yaml", "docs.yaml", "teams/support"], boundary("support"));
    for (const object of [connector(), connector("own"), review(), boundary("own", {}), rogue]) {
      expect(found(inDocs(object))).toContain("outside_boundary teams/docs/more.yaml");
      expect(applied(base, inDocs(object))).toEqual(docsStopped);
    }
    // With nothing live, there is no telling which of the two to believe.
    expect(applied({}, inDocs(rogue))).toContain("outside_boundary docs.yaml");
  });

  test("a Boundary that is moved into a team's folder, or into its own, does not vanish", () => {
    const { "boundaries.yaml": text, ...rest } = base;
    for (const file of ["teams/docs/b.yaml", "teams/support/b.yaml"])
      expect(applied(base, { ...rest, [file]: text })).toEqual([`outside_boundary ${file}`]);
  });

  test("a name stays with the team that has it, even while that team's file cannot be read", () => {
    const taken = inDocs(grant("reads", { to: { groups: ["docs"] } }));
    expect(applied(base, taken)).toEqual(docsStopped);
    expect(applied(base, { ...taken, "teams/support/all.yaml": "{{{" })).toEqual({
      grants: BOTH,
      stopped: ["teams/docs/", "teams/support/"],
    });
    expect(applied(base, { ...taken, "teams/support/all.yaml": "" })).toEqual({
      grants: ["docs docs", "reads docs"],
      stopped: [],
    });
  });

  test("a broken folder does not keep another's deleted Grant by naming it, nor a new name from it", () => {
    const broken = grant("reads", { colour: "red" });
    expect(applied(base, { ...inDocs(broken), "teams/support/all.yaml": "" })).toEqual({
      grants: ["docs docs"],
      stopped: ["teams/docs/"],
    });
    const rival = inDocs(grant("new", { to: { groups: ["docs"] } }), grant("typo", { tools: ["nothing"] }));
    expect(applied(base, { ...rival, "teams/support/new.yaml": toYaml(own("new")) })).toEqual({
      grants: ["docs docs", "new support", "reads support"],
      stopped: ["teams/docs/"],
    });
  });

  test("a folder does not wait for a share of a rate that a broken one was about to take", () => {
    const rated = { to: { everyone: true }, rate: "10/minute" };
    const shared = {
      ...base,
      "docs.yaml": toYaml(over(["teams/docs", "teams/eu"], boundary("docs", {}, rated))),
    };
    const after = {
      ...shared,
      "teams/docs/more.yaml": toYaml(grant("first", rated), grant("typo", { tools: ["nothing"] })),
      "teams/eu/all.yaml": toYaml(grant("second", rated)),
    };
    expect(applied(shared, after)).toEqual({
      grants: [...BOTH, "second undefined"],
      stopped: ["teams/docs/"],
    });
  });

  test.each([
    ["a ceiling", (team) => grant(team, { to: { everyone: true } })],
    [
      "a Test",
      (team) => policyTest(team, { caller: {}, allow: [{ connector: "tracker", tool: "get_issue" }] }),
    ],
  ])("the number of compiles does not grow with the folders that %s stops", (_, objectOf) => {
    function compiles(length) {
      const teams = Array.from({ length }, (_, n) => `t${n}`);
      const written = compileFiles({
        ...CENTRAL,
        ...toFiles(...teams.map((team) => boundary(team, {}))),
        ...Object.fromEntries(teams.map((team) => [`teams/${team}/all.yaml`, toYaml(objectOf(team))])),
      });
      let reads = 0;
      // Each compile asks once whether the profile is strict.
      const profile = Object.defineProperty({ ...PROFILE }, "strict", { get: () => ++reads < 0 });
      expect(applicablePart({ ...written, profile }, new Map()).stopped).toHaveLength(length);
      expect(reads).toBeGreaterThan(0);
      return reads;
    }
    expect(compiles(40)).toBe(compiles(20));
  });

  test("in a commit that is invalid, a team's copy of a Connector neither stops the real one nor keeps it", () => {
    const held = (files) =>
      holdsForInvalidCommit(compileFiles({ ...files, "x.yaml": "{{{" }), [...liveOf(base).values()]);
    for (const enabled of [false, "no"]) expect(held(inDocs(connector("tracker", { enabled })))).toEqual([]);
    expect(held({ ...inDocs(connector()), "connectors/tracker.yaml": "" })).toEqual(["connector/tracker"]);
  });

  test("a file that is moved has the ceilings of its new place", () => {
    const { "teams/support/all.yaml": text, ...rest } = base;
    const wide = toYaml(own("reads", { to: { groups: ["all"] } }));
    expect(applied(base, { ...rest, "grants/reads.yaml": wide, "teams/support/x.yaml": "{{{" })).toEqual({
      grants: ["docs docs", "reads all"],
      stopped: ["teams/support/"],
    });
    expect(applied(base, { ...rest, "teams/docs/moved.yaml": text })).toEqual({
      grants: ["docs docs"],
      stopped: ["teams/docs/"],
    });
    expect(
      applied({ ...rest, "grants/reads.yaml": text }, { ...base, "teams/support/x.yaml": "{{{" }),
    ).toEqual({
      grants: BOTH,
      stopped: ["teams/support/"],
    });
  });

  test("a file or folder that cannot be read keeps its Grants, unless its text shows that one is gone", () => {
    const { "teams/docs/all.yaml": _, ...rest } = base;
    expect(applied(base, rest, [unreadFile("teams/docs", "error", "unreadable", "No access.")])).toEqual(
      docsStopped,
    );
    expect(applied(base, { ...rest, "teams/docs/all.yaml": `${toYaml(own("other"))}more: [` })).toEqual({
      grants: ["reads support"],
      stopped: ["teams/docs/"],
    });
    const flood = unreadFile("teams/docs/z.yaml", "error", "too_many_objects", "Past the limit.");
    expect(applied(base, base, [flood])).toEqual(["too_many_objects teams/docs/z.yaml"]);
  });

  test("a Test outside the folders binds the teams, and a team's Test only that team", () => {
    const call = { connector: "tracker", tool: "get_issue" };
    const testOf = (expected) => policyTest("guard", { caller: SUPPORT, [expected]: [call] });
    const denied = { ...base, "guard.yaml": toYaml(testOf("deny")) };
    expect(compileFiles(denied).diagnostics).toMatchObject([
      {
        file: "teams/support/all.yaml",
        message: expect.stringContaining('Test "guard" (guard.yaml:1) expects'),
      },
    ]);
    expect(applied(base, denied)).toEqual({ grants: ["docs docs"], stopped: ["teams/support/"] });
    expect(applied(base, { ...denied, "central.yaml": toYaml(own("z")) })).toEqual([
      "test_failed guard.yaml",
    ]);
    expect(applied(base, inDocs(testOf("deny")))).toEqual(docsStopped);

    const withdrawn = { ...base, "guard.yaml": toYaml(testOf("allow")), "teams/support/all.yaml": "" };
    expect(found(withdrawn)).toEqual(["test_failed guard.yaml"]);
    expect(applied(base, withdrawn)).toEqual({ grants: ["docs docs"], stopped: [] });
    expect(applied(base, { ...withdrawn, "boundaries.yaml": toYaml(boundary("support")) })).toEqual([
      "test_failed guard.yaml",
    ]);
  });
});

test("a plan says whether teams may grant more, shows no access for a ceiling, and guards no team's deletion", () => {
  const plan = (before, after) =>
    makePlan({
      live: compileFiles(before).objects,
      desired: compileFiles(after).objects,
      holds: [],
      generation: null,
    });
  const rated = { tools: ["get_issue", "list_comments"], rate: "1/day" };
  const moved = { ...repository([{}]), "boundaries.yaml": toYaml(over(["teams"], boundary("support", {}))) };
  const pairs = [
    [CENTRAL, repository([{}]), "narrows"],
    [repository([{}]), CENTRAL, "widens"],
    [repository([{}]), repository([{}, { tools: ["create_issue"] }]), "widens"],
    [repository([{}]), repository([{ approval: { by: ["leads"] } }]), "narrows"],
    [repository([{}]), moved, "narrows"],
    [repository([rated]), repository(rated.tools.map((tool) => ({ ...rated, tools: [tool] }))), "mixed"],
  ];
  for (const [before, after, access] of pairs)
    expect(plan(before, after)).toMatchObject({ changes: [{ kind: "Boundary", access }], access: [] });

  const many = (team) => ({
    [`${team}.yaml`]: toYaml(boundary(team, {})),
    [`teams/${team}/all.yaml`]: toYaml(
      ...Array.from({ length: team === "a" ? 30 : 2 }, (_, n) => grant(`${team}${n}`)),
    ),
  });
  const full = { ...CENTRAL, ...many("a"), ...many("b") };
  expect(plan(full, { ...full, "teams/a/all.yaml": "" }).prune).toEqual({
    removed: 30,
    of: 36,
    guarded: false,
  });
  expect(plan(full, { ...full, "teams/a/all.yaml": "", "teams/b/all.yaml": "" }).prune.guarded).toBe(true);
});
