// Other tests run commands in process, from source. This runs each once from the built package, as a process.
import { expect, onTestFinished, test } from "vitest";
import { idleProgram, leafCommands } from "../../scripts/reference-tables.ts";
import { runBuilt } from "../support/cli.ts";
import { startDaemon } from "../support/daemon.ts";
import { temporaryFolder } from "../support/folders.ts";
import { grant } from "../support/manifests.ts";
import { governedProviders } from "../support/open-connector.ts";
import { checkout, RUN, runGrant } from "../support/runs.ts";
import { createWorld, governing } from "../support/world.ts";

const RUN_FLAGS = Object.entries(RUN)
  .map(([name, value]) => `--${name} ${value}`)
  .join(" ");
const NO_SUCH_ID = "01900000-0000-7000-8000-000000000000";
const SERVERS = ["serve", "controller --dir .", "broker"];

/** `[command line, part of its JSON]`, in order. A command that would need a long set-up gives its own error instead. */
const COMMANDS = {
  authoring: [
    ["init", {}],
    ["connect wiki --url UPSTREAM --enable", {}],
    ["discover wiki", { tools: [{}, {}, {}] }],
    ["review wiki --read get_issue --yes", {}],
    ["grant wiki --review wiki --tools get_issue --groups docs", {}],
    ["import .vscode/settings.json", { error: { code: "invalid_settings" } }],
    ["validate", { valid: true }],
    ["plan", { changes: [{}, {}, {}] }],
    ["apply --yes", {}],
    ["drift", { drift: [] }],
    ["catalog", { connectors: [{ name: "tracker" }, { name: "wiki" }] }],
    ["status", { connectors: [{ state: "connected" }, { state: "connected" }] }],
    ["history", { generations: [{}, {}] }],
    ["suspend --reason freeze", {}],
    ["sync", { error: { code: "suspended" } }],
    ["resume", {}],
    ["sinks list", { sinks: [] }],
    ["sinks test siem", { error: { code: "not_found" } }],
  ],
  callers: [
    ["key create --subject ana --groups payments", { subject: "ana" }],
    ["key list", { keys: [{ subject: "ana" }] }],
    ["key revoke 0123456789ab", { error: { code: "not_found" } }],
    ["whoami", { admin: true, url: null }],
    ["signin UPSTREAM", { error: { code: "no_sign_in" } }],
    ["signout", { url: null }],
    ["connections list --all", { connections: [] }],
    ["connections connect tracker", { error: { code: "not_found" } }],
    [`connections end --id ${NO_SUCH_ID}`, { error: { code: "not_found" } }],
    ["check wiki", { error: { code: "not_found" } }],
    ['call tracker get_issue {"key":"PAY-1"}', { isError: true }],
    ["calls list", { calls: [{ outcome: "denied" }] }],
    [`calls show ${NO_SUCH_ID}`, { error: { code: "not_found" } }],
    [`calls resolve ${NO_SUCH_ID} --as happened --reason x`, { error: { code: "not_found" } }],
    [`calls abandon ${NO_SUCH_ID} --reason x`, { error: { code: "not_found" } }],
    ['explain tracker get_issue {"key":"PAY-1"} --subject ana', { allowed: true }],
    ["access --subject ana --tool tracker.get_issue", { access: [{ grant: "reads" }, { grant: "runs" }] }],
    ["unused", {}],
    ["ask hello", { error: { code: "no_model" } }],
    ["audit verify", {}],
    ["audit export --after 1000000", undefined],
    ["audit prune --before 2020-01-01 --yes", {}],
  ],
  runs: [
    [`run start ${RUN_FLAGS}`, { state: "active" }],
    ["run list", { runs: [{ state: "active" }] }],
    [`run finish ${NO_SUCH_ID}`, { error: { code: "not_found" } }],
    ["campaign start --project checkout --roles implementer", {}],
    [`exec ${RUN_FLAGS} -- true`, { exitCode: 0, finished: true }],
    ["request", { requestable: [] }],
    ["approvals list", { approvals: [] }],
    [`approvals approve ${NO_SUCH_ID}`, { error: { code: "not_found" } }],
    [`approvals reject ${NO_SUCH_ID} --reason x`, { error: { code: "not_found" } }],
  ],
  operating: [
    ["migrate", {}],
    ["doctor", {}],
    ["login tracker", { error: { code: "invalid_input" } }],
    ["keyring list", {}],
    ["keyring rotate", {}],
    ["revoke grant/reads --reason x", { holds: [{ target: "grant/reads" }] }],
    ["restore grant/reads --reason x", {}],
    ["disable tracker --reason x", {}],
    ["database restored --yes", {}],
    ["database move", { error: {} }],
  ],
  providers: [
    ["providers list", {}],
    ["providers show github", { id: "github" }],
    ["providers connect github --groups dev --values -", {}],
    ["providers disconnect github", {}],
  ],
};

async function installation() {
  const world = await createWorld();
  const upstream = await world.upstream();
  await world.apply(...governing(upstream), grant("reads"), checkout(), runGrant());
  return { world, upstream };
}

test("every command is in this file", () => {
  const lines = [...SERVERS, ...Object.values(COMMANDS).flatMap((rows) => rows.map(([line]) => line))];
  const names = leafCommands(idleProgram()).map(([name]) => name);

  expect(names.filter((name) => !lines.some((line) => `${line} `.startsWith(`${name} `)))).toEqual([]);
});

test.for(Object.entries(COMMANDS))(
  "the built commands for %s run",
  { timeout: 120_000 },
  async ([group, rows]) => {
    const { world, upstream } = await installation();
    if (group === "providers") await governedProviders(world);
    const env = { TOOLGRANT_HOME: temporaryFolder(), ...world.env };

    for (const [line, expected] of rows) {
      const args = ["--json", ...line.replace("UPSTREAM", upstream.url).split(" ")];
      const result = await runBuilt(args, { cwd: world.dir, env, input: "a-key" });

      expect
        .soft(result.code, `${line}: ${result.stderr}`)
        .toBe(expected?.error || expected?.isError ? 1 : 0);
      if (expected) expect.soft(result.json, line).toMatchObject(expected);
    }
  },
);

test.for(SERVERS)("the built `%s` becomes ready, and exits on SIGTERM", async (line) => {
  const { world } = await installation();
  const daemon = await startDaemon(line.split(" "), { cwd: world.dir, env: world.env });
  onTestFinished(() => daemon.stop("SIGKILL"));

  expect(await daemon.metrics()).toContain("process_cpu_seconds_total");
  expect(await daemon.stop()).toBe(0);
});
