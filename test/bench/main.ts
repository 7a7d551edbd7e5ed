// `npm run bench`, or `npm run bench -- calls`. It needs PostgreSQL's server binaries, and uses only loopback.
import { availableParallelism, cpus } from "node:os";
import { alignColumns } from "../../src/core/text/table.ts";
import { findPostgres } from "../support/postgres-server.ts";
import { measureCalls } from "./calls.ts";
import { withRig } from "./rig.ts";
import { measureSync } from "./sync.ts";

const BENCHMARKS = { calls: measureCalls, sync: measureSync };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);

if (!chosen.every((name) => name in BENCHMARKS)) {
  console.error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(1);
}
if (findPostgres() === undefined) {
  console.error("The benchmark starts its own PostgreSQL. Install the server, or put its initdb on PATH.");
  process.exit(1);
}

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of chosen) {
  const { table, notes } = await withRig(async (rig) => {
    const [{ server_version: version }] = await rig.sql("show server_version");
    console.log(`\nMeasuring ${name} on PostgreSQL ${version} with fsync on, which takes a minute or so.\n`);
    return BENCHMARKS[name](rig);
  });
  console.log([...alignColumns(table), "", ...notes].join("\n"));
}
