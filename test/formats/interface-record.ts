// Saves the interface of this checkout, which every later release must keep. Run it on the commit that is
// released: `npm run build && npx tsx test/formats/interface-record.ts $(git rev-parse --short HEAD)`.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeInterface } from "./interface.ts";

const release = process.argv[2];
if (!release) throw new Error("Name the release, such as its commit.");

const work = mkdtempSync(join(tmpdir(), "toolgrant-interface-"));
try {
  const cwd = join(work, "config");
  mkdirSync(cwd);
  const parts = await describeInterface({ env: { TOOLGRANT_HOME: join(work, "state") }, cwd });

  const folder = new URL(`interface-${release}/`, import.meta.url);
  // This fails if the release is already recorded: a record is never replaced.
  mkdirSync(folder);
  for (const [part, facts] of Object.entries(parts))
    writeFileSync(new URL(`${part}.txt`, folder), `${facts.join("\n")}\n`);
} finally {
  rmSync(work, { recursive: true });
}
