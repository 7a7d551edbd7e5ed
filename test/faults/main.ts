// `npm run faults -- [--seed N] [--calls N] [--minutes N]`. It needs PostgreSQL's server binaries and a C
// compiler, and uses only loopback.
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { alignColumns } from "../../src/core/text/format.ts";
import { check, RECOVERY } from "./check.ts";
import { runTrial } from "./run/trial.ts";

const number = (fallback) => ({ type: "string", default: String(fallback) });
const { values } = parseArgs({ options: { seed: number(1), calls: number(100_000), minutes: number(30) } });
const { seed, calls, minutes } = values;
if (![seed, calls, minutes].every((value) => /^[1-9][0-9]*$/.test(value))) {
  console.error("--seed, --calls and --minutes take whole numbers above 0.");
  process.exit(1);
}

function print(title, counts) {
  const rows = counts.map(([name, count]) => [`  ${name}`, count.toLocaleString("en-US")]);
  console.log(["", title, ...alignColumns(rows)].join("\n"));
}

function tally(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

const ended = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => ended.abort());
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
console.log(`Seed ${seed}, until ${calls} calls have reached the upstream, for at most ${minutes} minutes.`);
const onProgress = (progress) => console.error(`${Math.round(process.uptime())} s: ${progress}`);
const history = await runTrial({ seed, size: Number(calls), seconds: minutes * 60, ended, onProgress });
const { violations, evidence, failures } = check(history);

print("Faults and changes", Object.entries(history.faults));
print("What callers got", tally(history.calls.map(({ code }) => code)));
print("Receipts", tally(history.receipts.map(({ outcome }) => outcome)));
print("Must be above 0", Object.entries(evidence));
print(
  "Must be 0",
  Object.entries(violations).map(([name, found]) => [name, found.length]),
);
const third = Math.ceil(history.memory.length / 3);
print(
  "The controller's peak memory, in MiB",
  ["first", "second", "last"].map((name, n) => {
    const readings = history.memory.slice(n * third, (n + 1) * third).map(({ bytes }) => bytes);
    return [`${name} third of the run`, Math.round(Math.max(0, ...readings) / 2 ** 20)];
  }),
);
const refusals = violations["bystander refused because of somebody else"];
if (refusals.length > 0) print("Refusals of bystanders", tally(refusals));
console.log(`\nOnly an outage of the database or of its own broker excused a bystander's refusal, and for
${RECOVERY / 1000} s afterwards.`);
console.log(`\nAfter the last fault, with nothing restarted by hand, all four servers were ready, a commit was applied,
each broker served each upstream, the trail was sealed, and the Sinks that answer caught up. It all took ${Math.round(process.uptime())} s.`);
for (const failure of failures) console.error(`FAILED: ${failure}`);
process.exitCode = failures.length > 0 ? 1 : 0;
