// Each client saves a server itself, `import` reads that file, and the client then uses the settings that were printed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../cli/authoring/workspace.ts";
import { writeFiles } from "../support/files.ts";
import { temporaryFolder } from "../support/folders.ts";
import { governedTracker } from "../support/world.ts";
import { startCodex } from "./support/codex.ts";
import { createHome } from "./support/programs.ts";

/** `add` is the client's command to save a server, whose URL is in `$WIKI`. */
async function importAndReplace(add, file) {
  const { tracker, broker, agent } = await governedTracker({ world: { spawn: true } });
  const home = createHome({ env: { AGENT_KEY: agent.key.token } });
  const secrets = temporaryFolder();
  const space = workspace({}, { TOOLGRANT_PUBLIC_URL: broker.url, TOOLGRANT_SECRETS_DIR: secrets });
  await home.run(add, { WIKI: tracker.url });

  const { stdout } = await space.succeeds("import", join(home.dir, file));
  writeFiles(home.dir, { [file]: /:\n\n(.*?)\n\n/s.exec(stdout)[1] });

  const { url, auth } = space.spec("connectors/wiki.yaml");
  expect(url).toBe(tracker.url);
  return { home, secret: auth.secret.env ?? readFileSync(join(secrets, auth.secret.file), "utf8") };
}

test("Claude Code", async () => {
  const add = `claude mcp add --transport http wiki $WIKI --header "Authorization: Bearer s3cr3t"`;
  const { home, secret } = await importAndReplace(add, ".claude.json");

  expect(secret).toBe("s3cr3t");
  expect((await home.run("claude mcp list")).stdout).toMatch(/toolgrant: .* Connected/);
});

test("Codex", async () => {
  const add = `codex mcp add wiki --url $WIKI --bearer-token-env-var WIKI_TOKEN`;
  const { home, secret } = await importAndReplace(add, ".codex/config.toml");

  expect(secret).toBe("WIKI_TOKEN");
  expect(await (await startCodex(home)).tools()).toEqual({ toolgrant: ["tracker__get_issue"] });
});

test("Gemini CLI", async () => {
  const add = `gemini mcp add --scope user --transport http wiki $WIKI --header "X-Api-Key: s3cr3t"`;
  const { home, secret } = await importAndReplace(add, ".gemini/settings.json");
  writeFiles(home.dir, { ".gemini/trustedFolders.json": JSON.stringify({ [home.dir]: "TRUST_FOLDER" }) });

  const { stdout, stderr } = await home.run("gemini mcp list");

  expect(secret).toBe("s3cr3t");
  expect(stdout + stderr).toMatch(/toolgrant: .* - Connected/);
});
