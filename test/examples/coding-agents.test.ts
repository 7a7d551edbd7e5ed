import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { createClient } from "../../src/sdk/index.ts";
import { BIN } from "../support/cli.ts";
import { connectClient, refusalCode } from "../support/clients.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { startIssuer } from "../support/issuer.ts";
import { has } from "../support/programs.ts";
import { SCRIPTED_AGENT, steer } from "../support/steered.ts";
import { startUpstream } from "../support/upstream.ts";
import { createWorld } from "../support/world.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const EXAMPLE = join(ROOT, "config-examples/coding-agents");
const WORKFLOW = join(EXAMPLE, "workflow/agent.yml");
const load = (path) => parse(readFileSync(path, "utf8"));
const { steps } = load(WORKFLOW).jobs.implement;
const claimsOf = (repository, owner = "123456") => ({
  sub: `repo:${repository}:ref:refs/heads/main`,
  repository,
  repository_owner_id: owner,
});
const readme = (repo) => ({ owner: "acme", repo, path: "README.md" });

function pointAt(url, from, to = from) {
  const text = readFileSync(from, "utf8").replace(/^( {2}url:) https:.*$/m, `$1 ${url}`);
  expect(parse(text).spec.url).toBe(url);
  writeFileSync(to, text);
}

/** The example as it ships, but for the addresses of GitHub's issuer and MCP server. */
async function organisation() {
  const templates = temporaryFolder();
  const world = await createWorld({ env: { TOOLGRANT_TEMPLATES_DIR: templates } });
  cpSync(EXAMPLE, world.dir, { recursive: true });
  const review = join(world.dir, "reviews/github.yaml");
  const tools = Object.entries(load(review).spec.tools).map(([name, { definition }]) => [name, definition]);
  const github = await startUpstream({
    tools: Object.fromEntries(tools),
    headers: { authorization: "Bearer org-token" },
  });
  onTestFinished(() => github.close());
  const issuer = await startIssuer();
  pointAt(github.url, join(ROOT, "templates/github.yaml"), join(templates, "github.yaml"));
  pointAt(github.url, review);
  pointAt(issuer.url, join(world.dir, "issuers/actions.yaml"));
  world.secret("github", "org-token");
  await world.json("grant", "own-repository", "--pin", "tools");
  await world.apply();
  return { world, github, issuer, broker: await world.start("broker") };
}

/** Runs the workflow's last step as a runner would, beside a stand-in for its token endpoint. */
async function job({ issuer, broker }, claims) {
  const endpoint = createServer(async (req, res) => {
    const query = new URL(req.url, "http://runner").searchParams;
    if (req.headers.authorization !== "Bearer job-secret" || !query.has("api-version"))
      res.writeHead(401).end();
    else res.end(JSON.stringify({ value: await issuer.mint({ ...claims, aud: query.get("audience") }) }));
  });
  await once(endpoint.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void endpoint.close().closeAllConnections());
  const bin = temporaryFolder();
  symlinkSync(BIN, join(bin, "toolgrant"));
  const { dir, commit } = createRepository(temporaryFolder());
  mkdirSync(join(dir, "scripts"));
  writeFileSync(join(dir, "scripts/agent"), `#!/bin/sh\nexec node "${SCRIPTED_AGENT}" "$@"\n`, {
    mode: 0o755,
  });
  commit();
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: bin,
    TOOLGRANT_URL: broker.url,
    TASK: "PAY-1; $(id)",
    ACTIONS_ID_TOKEN_REQUEST_URL: `http://127.0.0.1:${endpoint.address().port}/token?api-version=2.0`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "job-secret",
  };
  return steer(spawn("bash", ["-e", "-c", steps.at(-1).run], { cwd: dir, env }));
}

test.runIf(has("actionlint"))("actionlint accepts the workflow, which uses no secret", () => {
  expect(execFileSync("actionlint", [WORKFLOW], { encoding: "utf8" })).toBe("");
  expect(readFileSync(WORKFLOW, "utf8")).not.toContain("secrets.");
  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
});

test("a job reaches its own repository, and not a neighbour's", async () => {
  const acme = await organisation();
  const [agent, stranger] = await Promise.all([
    job(acme, claimsOf("acme/checkout")),
    job(acme, claimsOf("acme/checkout", "666")),
  ]);

  await agent.ask({ call: "github__get_file_contents", args: readme("checkout") });
  const neighbour = await agent.ask({ call: "github__get_file_contents", args: readme("payroll") });

  expect(refusalCode(neighbour)).toBe("argument_not_allowed");
  expect([await agent.exit(), await stranger.exited]).toEqual([0, 1]);
  expect(stranger.env).toBeUndefined();
  expect(JSON.stringify(agent.env)).not.toMatch(/job-secret|ACTIONS_ID_TOKEN/);
  expect(acme.github.calls).toMatchObject([{ arguments: readme("checkout") }]);
  expect(await acme.world.receipts()).toMatchObject([
    { outcome: "completed", project: "acme", task: "PAY-1; $(id)" },
    { outcome: "denied" },
  ]);
  expect(await acme.world.admin("audit_verify")).toMatchObject({ valid: true });
});

test("the one Grant keeps 200 repositories apart", async () => {
  const { issuer, broker, github } = await organisation();
  const request = { project: "acme", role: "implementer", stage: "implement" };
  const names = Array.from({ length: 200 }, (_, index) => `service-${index}`);
  const state = ["base", "head", "tree"].map((name) => `${name}=${"a".repeat(40)}`).join("; ");
  const dispatcher = async (name) =>
    createClient({ url: broker.url, token: await issuer.mint(claimsOf(`acme/${name}`)) });
  async function read(token, repo) {
    const response = await fetch(`${broker.url}/mcp/github`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
        "toolgrant-source-state": state,
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "get_file_contents", arguments: readme(repo) },
      }),
    });
    return refusalCode((await response.json()).result) ?? "read";
  }

  const answers = await pLimit(20).map(names, async (name, index) => {
    const { token } = await (await dispatcher(name)).runStart(request);
    return Promise.all([read(token, name), read(token, names.at(index - 1))]);
  });

  expect(answers).toEqual(names.map(() => ["read", "argument_not_allowed"]));
  expect(github.calls.map((call) => call.arguments.repo).sort()).toEqual(names.toSorted());
  await expect(
    (await dispatcher("service-1")).runStart({ ...request, repository: "acme/service-2" }),
  ).rejects.toMatchObject({
    code: "forbidden",
  });
  const withoutRun = await connectClient({
    url: `${broker.url}/mcp`,
    token: await issuer.mint(claimsOf("acme/service-1")),
  });
  onTestFinished(() => withoutRun.close());
  expect(await withoutRun.list()).toEqual([]);
});
