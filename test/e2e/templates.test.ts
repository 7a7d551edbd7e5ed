import { join } from "node:path";
import { expect, test } from "vitest";
import { directorySource } from "../../src/control/reconcile/directory-source.ts";
import { healDatabase } from "../../src/control/reconcile/heal.ts";
import { reviewDigest as digestOfReview } from "../../src/core/catalog/digests.ts";
import { loadProfile } from "../../src/io/files/profile.ts";
import { readSettings } from "../../src/io/settings.ts";
import { refusalCode } from "../support/clients.ts";
import { compileFiles } from "../support/compiled.ts";
import { writeFiles } from "../support/files.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { toolgrant } from "../support/in-process.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS, toFiles, toYaml } from "../support/manifests.ts";
import { template, templated } from "../support/templates.ts";
import { createWorld, eventually, governing } from "../support/world.ts";

/** A world whose operator has a template for its tracker. */
async function operated() {
  const folder = temporaryFolder();
  const world = await createWorld({ env: { TOOLGRANT_TEMPLATES_DIR: folder } });
  const tracker = await world.upstream();
  const install = (spec, name = "tracker") =>
    writeFiles(folder, { [`${name}.yaml`]: toYaml(template({ url: tracker.url, ...spec }, name)) });
  return { world, tracker, folder, install };
}

test("a changed template shows in a plan, ends a saved one, and is applied by a controller that starts", async () => {
  const { world, tracker, install } = await operated();
  const allowing = (glob) =>
    install({
      headers: { "X-Team": "${settings.team}" },
      settings: { team: "Give the team." },
      tools: { get_issue: { arguments: { key: { glob: [glob] } } }, list_comments: {}, create_issue: {} },
    });
  const saved = join(temporaryFolder(), "plan.json");
  allowing("PAY-*");
  world.put(templated({ settings: { team: "pay" } }), governing(tracker)[1], grant());
  await world.json("plan", "--out", saved);

  allowing("*");
  expect((await world.run("apply", "--plan", saved)).stderr).toContain("other templates");
  allowing("PAY-*");
  await world.json("apply", "--plan", saved);
  expect(tracker.requests[0].headers["x-team"]).toBe("pay");

  const { control } = (await world.client()).local;
  await world.sql("update objects set body = replace(body, 'PAY-*', '*') where kind = 'Connector'");
  const healed = await healDatabase(control.db, directorySource(world.dir), loadProfile(control.settings));
  expect(healed).toEqual(["Connector/tracker"]);

  const agent = await world.agent(await world.start("broker"));
  const other = async () => refusalCode(await agent.call("tracker__get_issue", { key: "HR-1" }));
  expect(await other()).toBe("argument_not_allowed");
  allowing("*");
  expect(await world.json("plan")).toMatchObject({
    changes: [{ kind: "Connector", access: "widens" }],
    access: [
      { tool: "get_issue", before: { rules: ["key matches PAY-*"] }, after: { rules: ["key matches *"] } },
    ],
  });
  await world.start("controller", "--dir", world.dir);
  await eventually(other).toBeUndefined();
});

test("plan --against compares templates that are kept beside the manifests, and no others", async () => {
  const { dir, commit, git } = createRepository(temporaryFolder());
  const tools = { list_comments: {}, create_issue: {} };
  const allowing = (glob) =>
    toYaml(template({ tools: { ...tools, get_issue: { arguments: { key: { glob: [glob] } } } } }));
  const against = async (ref, folder = "templates") => {
    const env = { TOOLGRANT_TEMPLATES_DIR: join(dir, folder) };
    return (await toolgrant(["-C", "config", "plan", "--against", ref, "--json"], { cwd: dir, env })).json;
  };
  const narrow = commit({
    "config/all.yaml": toYaml(templated(), review(), grant()),
    "templates/tracker.yaml": allowing("PAY-*"),
  });
  const broken = commit({ "templates/tracker.yaml": "kind: [" });
  commit({ "templates/tracker.yaml": allowing("*") });
  const widens = [{ kind: "Connector", name: "tracker", access: "widens" }];

  expect(await against(narrow)).toMatchObject({ changes: widens, notices: [] });
  expect(await against(broken)).toMatchObject({ changes: widens, notices: [{ comparedWith: narrow }] });
  writeFiles(dir, { "fetched/tracker.yaml": allowing("*") });
  expect(await against(narrow, "fetched")).toMatchObject({ changes: [], notices: [] });
  git("add", "fetched");
  expect((await against(narrow, "fetched")).notices).toMatchObject([{ type: "invalid_base" }]);
});

test("the catalog tells a prerequisite from a credential, a discovery, a review and a grant", async () => {
  const { world, tracker, install } = await operated();
  const prerequisites = [{ field: "settings.approval", description: "Have the vendor approve you." }];
  install({ settings: { approval: "Give its number." }, prerequisites }, "gated");
  install({ auth: { types: ["bearer"] } }, "locked");
  install({}, "figma");
  const down = await world.upstream();
  await down.close();
  const named = (name, template, spec) => connector(name, { url: undefined, template, ...spec });
  world.put(named("a", "gated", { auth: { type: "oauth2" } }));

  for (const words of [
    ["connect", "a", "--enable"],
    ["login", "a"],
  ])
    expect((await world.run(...words)).stderr).toContain("Have the vendor approve you.");
  await world.apply();
  expect(tracker.requests).toEqual([]);
  await world.apply(
    named("b", "locked", { enabled: false }),
    connector("c", { url: down.url }),
    named("d", "gated", { settings: { approval: 7 } }),
    named("e", "figma"),
    review("e", { url: tracker.url }),
  );
  const { connectors, templates } = await world.json("catalog");

  expect(connectors.map(({ state, nextStep }) => `${state} ${nextStep}`)).toEqual([
    "disabled prerequisite",
    "disabled credential",
    "unreachable discovery",
    "connected review",
    "connected grant",
  ]);
  expect(templates).toHaveLength(8);
  expect(templates.slice(0, 2)).toMatchObject([
    { name: "figma", url: tracker.url },
    { name: "gated", prerequisites },
  ]);
});

test("a template that cannot be read stops everything, so that the one it replaces does not return", () => {
  const load = (files) => () =>
    loadProfile(readSettings({ TOOLGRANT_TEMPLATES_DIR: temporaryFolder(files) }));
  const github = toYaml(template({}, "github"));

  expect(load({ "a.yaml": github.replace("tools", "tool") })).toThrow(
    /a\.yaml:7:3: spec has no field "tool"/,
  );
  expect(load({ "a.yaml": github, "b.yml": github })).toThrow(/both hold the template "github"/);
  expect(load({ "github.yaml": "" })).toThrow(/has no template/);
  expect(load({ "a.yaml": toYaml(connector()) })).toThrow(/not a template/);
  expect(() =>
    loadProfile(readSettings({ TOOLGRANT_TEMPLATES_DIR: join(temporaryFolder(), "gone") })),
  ).toThrow(/ENOENT/);
});

test("a strict broker serves only the part of lax state that the profile allows, to runs that froze it too", async () => {
  const { world, tracker, install } = await operated();
  const { create_issue: _write, ...reads } = TRACKER_TOOLS;
  const many = Object.fromEntries(Array.from({ length: 98 }, (_, index) => [`tool${index}`, {}]));
  const large = await world.upstream({ tools: many });
  install({});
  install({ url: large.url }, "large");
  const pinned = (name, url, { entry, to = { groups: ["payments"] } } = {}) => {
    const lock = review(name, { url, tools: reviewed(reads, entry) });
    const reviewDigest = digestOfReview(compileFiles(toFiles(lock)).objects[0].manifest);
    return [lock, grant(name, { review: name, reviewDigest, to })];
  };
  const roles = { reader: { capabilities: ["external_mcp"], requireSourceState: true } };
  const spec = { repositories: { api: { url: "https://github.com/acme/api" } }, roles };
  const forRuns = (entry) => pinned("runs", tracker.url, { entry, to: { project: "checkout" } });
  await world.apply(
    templated(),
    ...pinned("tracker", tracker.url),
    grant("unpinned", { tools: ["list_comments"] }),
    connector("bare", { url: tracker.url }),
    ...pinned("bare", tracker.url),
    connector("large", { url: undefined, template: "large" }),
    ...pinned("large", large.url),
    { apiVersion: "toolgrant/v1", kind: "Project", metadata: { name: "checkout" }, spec },
    connector("runs", { url: undefined, template: "tracker" }),
    ...forRuns({ accept: ["text", "image"] }),
  );
  const start = () => world.admin("run_start", { project: "checkout", role: "reader", stage: "read" });
  const earlier = await start();
  await world.apply(...forRuns());

  world.env.TOOLGRANT_STRICT = "true";
  const broker = await world.start("broker");
  const agent = await world.agent(broker);

  expect(await agent.names()).toEqual(["tracker__get_issue"]);
  expect(refusalCode(await agent.call("bare__get_issue", { key: "A" }))).toBe("connector_disabled");
  expect(await (await world.agent(broker, { key: await start() })).names()).toEqual(["runs__get_issue"]);
  expect(await (await world.agent(broker, { key: earlier })).names()).toEqual([]);
  expect((await world.json("status")).warnings).toEqual([
    expect.stringContaining("Connector/bare (connectors/bare.yaml:1) gives no access"),
    expect.stringContaining("Connector/large gives no access: it lists over 100 tools"),
    expect.stringContaining("Grant/unpinned (grants/unpinned.yaml:1) gives no access"),
  ]);
  expect((await world.run("discover", "large")).stderr).toContain("TOOLGRANT_STRICT allows no more");
  const { holds } = await world.json("disable", "tracker", "--clear-secret", "--reason", "A leak.");
  expect(holds.map(({ target }) => target)).toEqual(["connector/tracker", "grant/tracker", "grant/unpinned"]);
});
