import { expect, test } from "vitest";
import { codeBlocks } from "../interop/support/manual.ts";
import { createWorld } from "../support/world.ts";

test("key create prints the manual's set-ups, which the interop tests run", async () => {
  const world = await createWorld({ env: { TOOLGRANT_PUBLIC_URL: "https://tools.acme.example" } });

  const { stdout } = await world.run("key", "create", "--subject", "ana");

  const [, token] = /^ {2}(\S+)$/m.exec(stdout);
  for (const client of ["Claude Code", "Codex", "Gemini CLI"])
    expect(stdout).toContain(codeBlocks("clients.md", client)[0].replace("$AGENT_KEY", token));
});
