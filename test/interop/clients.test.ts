import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { governedTracker } from "../support/world.ts";
import { askClaudeCode, startAnthropic } from "./support/anthropic.ts";
import { startCodex } from "./support/codex.ts";
import { codeBlocks, EXAMPLE_URL } from "./support/manual.ts";
import { createHome } from "./support/programs.ts";

/** A broker that lets ana read PAY issues, and a home in which the client has been set up as the manual says. */
async function setUp(client) {
  const { world, tracker, broker, agent } = await governedTracker({
    world: { spawn: true },
    grant: { arguments: { key: { glob: ["PAY-*"] } } },
  });
  const home = createHome({ env: { AGENT_KEY: agent.key.token } });
  const [commands] = codeBlocks("clients.md", client, { [EXAMPLE_URL]: `${broker.url}/mcp` });
  await home.run(commands);
  return { world, tracker, home, key: agent.key };
}

test("Claude Code shows its model the granted tool, its result and a refusal", async () => {
  const { world, tracker, home } = await setUp("Claude Code");
  const name = "mcp__toolgrant__tracker__get_issue";
  const calls = ["PAY-1", "HR-1"].map((key) => ({ name, input: { key } }));
  const model = await startAnthropic(calls, "PAY-1 is open.");

  const { stdout } = await askClaudeCode(home, model);

  expect(stdout).toBe("PAY-1 is open.\n");
  expect(model.tools.filter((tool) => tool.name.startsWith("mcp__"))).toMatchObject([
    { name, description: expect.stringContaining("Fetch one issue."), input_schema: { required: ["key"] } },
  ]);
  const [allowed, refused] = model.results;
  expect(allowed.content[0].text).toBe('{"key":"PAY-1"}');
  expect(refused).toMatchObject({ is_error: true, content: expect.stringContaining("PAY-*") });
  expect(tracker.calls).toMatchObject([{ arguments: { key: "PAY-1" } }]);
  expect(await world.receipts()).toMatchObject([
    { subject: "ana", outcome: "completed", client: expect.stringMatching(/^claude-code\/\d/) },
    { subject: "ana", outcome: "denied" },
  ]);
});

test("Codex lists the granted tool and calls it", async () => {
  const { world, home } = await setUp("Codex");

  const codex = await startCodex(home);

  expect(await codex.tools()).toEqual({ toolgrant: ["tracker__get_issue"] });
  expect((await codex.call("tracker__get_issue", { key: "PAY-1" })).content[0].text).toBe('{"key":"PAY-1"}');
  expect(await world.receipts()).toMatchObject([
    { subject: "ana", outcome: "completed", client: expect.stringMatching(/^codex-mcp-client\/\d/) },
  ]);
});

test("Gemini CLI connects, until its key is revoked", async () => {
  const { world, home, key } = await setUp("Gemini CLI");
  // What Gemini CLI saves when its user answers that they trust a folder.
  writeFiles(home.dir, { ".gemini/trustedFolders.json": JSON.stringify({ [home.dir]: "TRUST_FOLDER" }) });
  const status = async () => {
    const { stdout, stderr } = await home.run("gemini mcp list");
    return stdout + stderr;
  };

  expect(await status()).toMatch(/toolgrant: .* - Connected/);
  expect(readFileSync(join(home.dir, ".gemini/settings.json"), "utf8")).not.toContain(key.token);
  await world.admin("key_revoke", { id: key.id });
  expect(await status()).toMatch(/toolgrant: .* - Disconnected/);
});
