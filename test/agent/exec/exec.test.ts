import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runBuilt, spawnToolgrant } from "../../support/cli.ts";
import { refusalCode } from "../../support/clients.ts";
import { writeFiles } from "../../support/files.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { createGate } from "../../support/gate.ts";
import { createRepository } from "../../support/git.ts";
import { checkout, RUN, runGrant } from "../../support/runs.ts";
import { SCRIPTED_AGENT, steer } from "../../support/steered.ts";
import { text } from "../../support/upstream.ts";
import { createWorld, eventually, governing } from "../../support/world.ts";

const EXEC = ["exec", ...Object.entries(RUN).flatMap(([name, value]) => [`--${name}`, value])];
const GET = { call: "tracker__get_issue", args: { key: "PAY-1" } };

async function project({ tools = {}, store = undefined } = {}) {
  const world = await createWorld({ store });
  const tracker = await world.upstream({ tools });
  await world.apply(...governing(tracker), checkout({ requireSourceState: true }), runGrant());
  const repository = createRepository(temporaryFolder());
  const base = repository.commit({ "a.txt": "a" });
  const exec = (env, flags = [], cwd = repository.dir) =>
    steer(
      spawnToolgrant([...EXEC, ...flags, "--", process.execPath, SCRIPTED_AGENT, "--json"], { cwd, env }),
    );
  const states = async () => (await world.admin("run_list")).runs.map(({ state }) => state);
  return { world, tracker, repository, base, exec, states };
}

async function served(options = {}) {
  const place = await project(options);
  const broker = await place.world.start("broker");
  const { token } = await place.world.admin("key_create", { subject: "dispatcher", groups: ["payments"] });
  return { ...place, broker, token, env: { TOOLGRANT_URL: broker.url, TOOLGRANT_TOKEN: token } };
}

test("an agent works through a run with no token, and each receipt has the source as it then was", async () => {
  const gate = createGate();
  const create_issue = {
    run: async (_args, { progress }) => {
      await progress(1, 2);
      return gate.hold(text("made"));
    },
  };
  const { world, repository, base, exec, env, token, states } = await served({ tools: { create_issue } });
  const scratch = temporaryFolder();
  const others = {
    GITHUB_TOKEN: "a",
    MODEL_TOKEN: "b",
    MAX_TOKENS: "5",
    COPY: `Bearer ${token}`,
    TMPDIR: scratch,
  };
  const agent = await exec({ ...env, ...others }, ["--task", "PAY-1", "--keep-env", "MODEL_TOKEN"]);

  await agent.ask(GET);
  const head = repository.commit({ "a.txt": "b" });
  writeFiles(repository.dir, { "untracked.txt": "c" });
  const index = readFileSync(join(repository.dir, ".git/index"));
  await agent.ask({ ...GET, at: "/tracker", call: "get_issue" });
  const compact = { connector: "tracker", tool: "create_issue", arguments: { title: "x" } };
  const progress = await agent.ask({ at: "?mode=compact", call: "external_mcp", args: compact });
  gate.open();

  expect(progress).toMatchObject({ progress: 1, total: 2 });
  expect(JSON.stringify(await agent.next())).toContain("made");
  expect(await agent.ask({})).toEqual(["tracker__create_issue", "tracker__get_issue"]);
  expect(await agent.exit(3)).toBe(3);
  expect(await states()).toEqual(["finished"]);
  expect(agent.args).toEqual(["--json"]);
  expect(Object.keys(agent.env).sort().join()).toBe(
    "HOME,MAX_TOKENS,MODEL_TOKEN,PATH,TMPDIR,TOOLGRANT_MCP_URL",
  );
  expect(agent.stderr).toContain("(see --keep-env): GITHUB_TOKEN\n");
  expect(readdirSync(scratch)).toEqual([]);
  expect(readFileSync(join(repository.dir, ".git/index"))).toEqual(index);
  repository.git("add", "--all");
  const later = { base, head, tree: repository.git("write-tree") };
  const first = { base, head: base, tree: repository.git("rev-parse", `${base}^{tree}`) };
  expect(await world.receipts()).toMatchObject(
    [first, later, later].map((sourceState) => ({ outcome: "completed", task: "PAY-1", sourceState })),
  );
});

test("signals reach the agent, and the run is finished once its last call has ended", async () => {
  const gate = createGate();
  const { world, exec, env, states } = await served({
    tools: { get_issue: { run: () => gate.hold(text("late")) } },
  });
  const agent = await exec(env);

  agent.wrapper.kill("SIGUSR1");
  expect(await agent.next()).toEqual({ signal: "SIGUSR1" });
  agent.send(GET);
  await gate.reached;
  agent.wrapper.kill("SIGTERM");
  await eventually(() => agent.stderr).toContain("Waiting for the run's calls");
  expect(await states()).toEqual(["active"]);
  gate.open();

  expect(await agent.exited).toBe(143);
  expect(await states()).toEqual(["finished"]);
  expect(await world.receipts()).toMatchObject([{ outcome: "completed" }]);
});

test("an unresolved call fails the command, though the agent succeeded", async () => {
  const create_issue = { run: () => Promise.reject(new Error("half done")) };
  const { world, exec, env, states } = await served({ tools: { create_issue } });
  const agent = await exec(env);

  await agent.ask({ call: "tracker__create_issue", args: { title: "x" } });

  expect(await agent.exit(0)).toBe(1);
  const [{ invocationId, outcome }] = await world.receipts();
  expect(outcome).toBe("unresolved");
  expect(agent.stderr).toContain(invocationId);
  expect(await states()).not.toContain("finished");
});

test("a run that expires under its agent fails the command, which says so", async () => {
  const { world, exec, env } = await served();
  const agent = await exec(env);

  await world.sql("update runs set expires_at = now()");

  expect(await agent.exit(0)).toBe(1);
  expect(agent.stderr).toMatch(/has already ended.*--ttl/s);
});

test("what is missing is named, and no run is left open", async () => {
  const { repository, exec, env, states, token } = await served();
  const marker = join(repository.dir, "ran");
  const home = temporaryFolder();
  const run = (variables, flags = [], command = ["touch", marker]) =>
    runBuilt([...EXEC, "--json", ...flags, "--", ...command], {
      cwd: repository.dir,
      env: { TOOLGRANT_HOME: home, ...variables },
    });

  const refused = await Promise.all([
    run({}),
    run({ TOOLGRANT_URL: env.TOOLGRANT_URL }),
    run({ ...env, TOOLGRANT_TOKEN: `${token}x` }),
    run(env, ["--base", "nowhere"]),
    run(env, ["--keep-env", "TOOLGRANT_TOKEN"]),
  ]);
  const missing = await run(env, [], ["no-such-agent"]);
  const outside = await exec(env, [], temporaryFolder());

  expect(refused.map(({ code, json }) => `${code} ${json.error.code}`)).toEqual(
    ["no_server", "no_token", "unauthorized", "unknown_ref", "invalid_input"].map((code) => `1 ${code}`),
  );
  expect(existsSync(marker)).toBe(false);
  expect(missing.json).toMatchObject({ exitCode: 127, finished: true });
  expect(refusalCode(await outside.ask(GET))).toBe("source_state_required");
  expect(await outside.exit()).toBe(0);
  expect(outside.stderr).toContain("Calls go without a source state: not a git repository");
  expect(await states()).toEqual(["finished", "finished"]);
});

test("a broker that is replaced while the agent ends still finishes the run", async () => {
  const { world, broker, exec, env, states } = await served();
  const agent = await exec(env);
  await broker.stop();

  expect((await agent.ask(GET)).error).toBeDefined();
  const exited = agent.exit();
  await world.start("broker", "--listen", new URL(broker.url).host);

  expect(await exited).toBe(0);
  expect(await states()).toEqual(["finished"]);
});

test("with no server, it runs on the local database", async () => {
  const { world, tracker, repository, base, exec, states } = await project();
  const head = repository.commit({ "a.txt": "b" });
  const agent = await exec(world.env, ["--base", "HEAD~1"]);

  await agent.ask(GET);

  expect(await agent.exit()).toBe(0);
  expect(tracker.calls).toHaveLength(1);
  expect(await world.receipts()).toMatchObject([{ sourceState: { base, head } }]);
  expect(await states()).toEqual(["finished"]);
});
