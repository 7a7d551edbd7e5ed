import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { reservePort } from "../support/ports.ts";
import { createWorld, governing } from "../support/world.ts";
import { startCodex } from "./support/codex.ts";
import { codeBlocks, EXAMPLE_URL } from "./support/manual.ts";
import { createHome, waitUntil } from "./support/programs.ts";

/** A broker that takes the tokens of an identity provider, and a home whose browser signs ana in there. */
async function setUp() {
  const { port, release } = await reservePort();
  onTestFinished(release);
  const address = `127.0.0.1:${port}`;
  const world = await createWorld({ spawn: true, env: { TOOLGRANT_PUBLIC_URL: `http://${address}` } });
  const [tracker, corp] = await Promise.all([world.upstream(), startIssuer()]);
  await world.apply(
    ...governing(tracker),
    corp.manifest({ scopes: ["mcp"] }),
    grant("reads", { to: { groups: ["corp:payments"] } }),
  );
  const broker = await world.start("broker", "--listen", address);
  const home = createHome({
    files: { browser: '#!/bin/sh\necho "$1" > ~/opening && mv ~/opening ~/opened\n' },
  });
  chmodSync(join(home.dir, "browser"), 0o700);

  /** Runs a command that opens the browser, and plays the person's part. */
  async function signIn(command) {
    const opened = join(home.dir, "opened");
    const person = waitUntil(() => existsSync(opened)).then(async () =>
      fetch(await corp.signIn(readFileSync(opened, "utf8").trim(), "ana")),
    );
    await Promise.all([home.run(command, { BROWSER: join(home.dir, "browser") }), person]);
  }
  return { world, broker, home, signIn };
}

test("Codex signs a person in from the URL alone, even one with a query", async () => {
  const { world, broker, home, signIn } = await setUp();
  const [, commands] = codeBlocks("clients.md", "Codex", {
    [EXAMPLE_URL]: `"${broker.url}/mcp?mode=compact"`,
  });

  await signIn(commands);

  const codex = await startCodex(home);
  const call = { connector: "tracker", tool: "get_issue", arguments: { key: "PAY-1" } };
  expect((await codex.call("external_mcp", call)).content.at(-1).text).toBe('{"key":"PAY-1"}');
  expect(await world.receipts()).toMatchObject([{ subject: "corp:ana", outcome: "completed" }]);
});

test("Claude Code signs a person in from the URL alone", async () => {
  const { broker, home, signIn } = await setUp();
  const [, commands] = codeBlocks("clients.md", "Claude Code", { [EXAMPLE_URL]: `${broker.url}/mcp` });

  // `script` gives it the terminal that it asks for.
  await signIn(`script -qec '${commands}' /dev/null`);

  const { stdout } = await home.run("claude mcp list", { MCP_TIMEOUT: "120000" });
  expect(stdout).toMatch(/toolgrant: .* Connected/);
});
