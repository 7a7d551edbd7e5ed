// `npm run record-manifests -- CHECKOUT` saves the example manifests and the templates of a built release,
// with the plan that it makes of each example. Every later release must read them the same way.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runBuilt } from "../support/cli.ts";

const EXAMPLES = ["coding-agents", "multi-team", "quickstart", "templates"];

const checkout = process.argv[2];
const commit = execFileSync("git", ["rev-parse", "--short=7", "HEAD"], {
  cwd: checkout,
  encoding: "utf8",
}).trim();
const folder = join(import.meta.dirname, `manifests-${commit}`);
const home = mkdtempSync(join(tmpdir(), "toolgrant-format-"));

try {
  cpSync(join(checkout, "templates"), join(folder, "templates"), { recursive: true });
  const plans = {};
  for (const example of EXAMPLES) {
    // Planned outside any git checkout, so that the plan names no revision.
    const cwd = join(home, example);
    for (const copy of [cwd, join(folder, "examples", example)])
      cpSync(join(checkout, "config-examples", example), copy, { recursive: true });
    const options = { bin: join(checkout, "dist/src/main.js"), cwd, env: { TOOLGRANT_HOME: home } };
    plans[example] = (await runBuilt(["plan", "--json"], options)).json;
  }
  writeFileSync(join(folder, "plans.json"), `${JSON.stringify(plans, null, 1)}\n`);
} finally {
  rmSync(home, { recursive: true });
}
