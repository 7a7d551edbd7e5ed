import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";

/** Runs the check on a tree that has only these files. */
function check(files) {
  const root = temporaryFolder({ "controllers/loop.ts": "", ...files });
  const args = ["--import", "tsx", "scripts/check-imports.ts", root];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, problems: stderr.split("\n").filter((line) => /^(src|controllers)\//.test(line)) };
}

test("imports from the same layer and from lower ones pass", () => {
  const result = check({
    "src/core/text/format.ts": 'import { a } from "../json.ts";',
    "src/control/holds/targets.ts": 'import { a } from "../operations/fields.ts";\nimport pg from "pg";',
    "src/control/holds/operations.ts": 'import { a } from "../proposals/change.ts";',
    "src/control/operations/list.ts": 'import { a } from "../holds/operations.ts";',
    "controllers/seal.ts": 'await import("../src/control/audit/seal.ts");',
  });

  expect(result).toEqual({ status: 0, problems: [] });
});

test("an import from a higher layer fails, however it is written", () => {
  const { status, problems } = check({
    "src/io/log.ts": [
      'import { a } from "../broker/call.ts";',
      'import type { B } from "../broker/call.ts";',
      'export * from "../broker/call.ts";',
      'import "../broker/call.ts";',
      'type C = typeof import("../broker/call.ts");',
      'await import(\n  "../broker/call.ts"\n);',
      'import {\n  d,\n} from "../broker/call.ts";',
    ].join("\n"),
  });

  expect(status).toBe(1);
  expect(problems).toEqual(
    [1, 2, 3, 4, 5, 6, 11].map(
      (line) => `src/io/log.ts:${line} imports src/broker/call.ts. src/io/ is below src/broker/.`,
    ),
  );
});

test("so do a use case that imports operations, a forbidden import, and a folder that is in no layer", () => {
  const { status, problems } = check({
    "src/agent/relay.ts": 'import { a } from "../io/postgres/open.ts";',
    "src/console/app.tsx": 'import type { A } from "../control/control.ts";',
    "src/control/holds/operations.ts": 'import { invoke } from "../operations/invoke.ts";',
    "src/control/proposals/propose-change.ts": 'import { a } from "../holds/operations.ts";',
    "src/control/unknown/new.ts": "",
    "src/io/mcp/call.ts": 'import { a } from "../postgres/open.ts";',
    "src/main.ts": 'import { a } from "../test/support/world.ts";',
  });

  expect(status).toBe(1);
  expect(problems).toEqual([
    expect.stringMatching(/^src\/agent\/relay.ts:1 .* only over HTTP/),
    expect.stringMatching(/^src\/console\/app.tsx:1 .* through the SDK/),
    expect.stringMatching(/^src\/control\/holds\/operations.ts:1 .* is below .*invoke.ts/),
    expect.stringMatching(/^src\/control\/proposals\/propose-change.ts:1 .* is below .*operations.ts/),
    expect.stringMatching(/^src\/control\/unknown\/new.ts is in no layer/),
    expect.stringMatching(/^src\/io\/mcp\/call.ts:1 .* never touches the database/),
    expect.stringMatching(/^src\/main.ts:1 .* in no layer/),
  ]);
});
