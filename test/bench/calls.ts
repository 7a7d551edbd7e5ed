import { CALLERS, startContenders } from "./contenders.ts";
import { atLeast, atMost, interleave, median, ms, ratioOf, whole } from "./figures.ts";
import { cpuOf } from "./usage.ts";

const ROUNDS = 9;
const FLUSH_ROUNDS = 3;

/** One round, with the microseconds of CPU and the bytes of write-ahead log that a call took. */
export async function costed(rig, { server, load, controller, ...steps }, callers, milliseconds) {
  const used = async () => {
    const [{ wal }] = await rig.sql("select (pg_current_wal_lsn() - '0/0')::float8 as wal");
    const cpu = cpuOf(server.child.pid) + (controller ? cpuOf(controller.child.pid) : 0);
    return { cpu, postgres: await rig.postgresCpu(), wal };
  };
  await steps.before?.(callers);
  const before = await used();
  const round = await load.run(callers, milliseconds);
  const after = await used();
  await steps.after?.();
  for (const name of Object.keys(after)) round[name] = (after[name] - before[name]) / round.calls;
  return round;
}

async function compare(rig, rounds, contenders) {
  const many = await interleave(rounds, contenders, (one) => costed(rig, one, CALLERS, 2_000));
  const alone = await interleave(rounds, contenders, (one) => costed(rig, one, 1, 700));
  const row = (name) => {
    const of = (results, field) => median(results[name].map((round) => round[field]));
    return [
      whole(of(many, "rate")),
      ...["p50", "p99"].map((field) => ms(of(many, field))),
      ...["cpu", "postgres"].map((field) => `${whole(of(many, field))} µs`),
      `${whole(of(many, "wal"))} B`,
      ...["p50", "p99"].map((field) => ms(of(alone, field))),
      `${whole(of(alone, "postgres"))} µs`,
    ];
  };
  const ratio = (results, field) => (name, baseline) =>
    ratioOf(...[name, baseline].map((one) => results[one].map((round) => round[field])));
  return { row, rates: ratio(many, "rate"), latencies: ratio(alone, "p50") };
}

/** PostgreSQL then waits so long before each flush, as it would for a slower disk. */
async function delayFlushes(rig, microseconds) {
  await rig.sql(`alter system set commit_delay = ${microseconds}`);
  await rig.sql("alter system set commit_siblings = 0");
  await rig.sql("select pg_reload_conf()");
}

export async function measureCalls(rig) {
  const { contenders, verify } = await startContenders(rig);
  for (const { load } of Object.values(contenders)) await load.run(CALLERS, 6_000);
  const quick = await compare(rig, ROUNDS, contenders);
  await delayFlushes(rig, 2_000);
  const { "no proxy": _, "a JWT each": __, "a key, sealing": ___, ...flushing } = contenders;
  const slow = await compare(rig, FLUSH_ROUNDS, flushing);
  const receipts = await verify();

  return {
    table: [
      [
        "",
        "32 callers: calls/s",
        "p50",
        "p99",
        "CPU",
        "PostgreSQL",
        "WAL",
        "1 caller: p50",
        "p99",
        "PostgreSQL",
      ],
      ...Object.keys(contenders).map((name) => [name, ...quick.row(name)]),
      ...Object.keys(flushing).map((name) => [`${name}, 2 ms flush`, ...slow.row(name)]),
    ],
    notes: [
      `With a 2 ms flush, a key makes ${slow.rates("a key", "SDK proxy").shown} times the SDK proxy's calls.`,
      `All ${whole(receipts)} brokered calls have a completed receipt, and reached the upstream once.`,
    ],
    targets: [
      atLeast("32 callers with a key: calls/s ÷ the SDK proxy's", quick.rates("a key", "SDK proxy"), 3),
      atLeast("The same while a controller seals", quick.rates("a key, sealing", "SDK proxy"), 3),
      ...["a JWT each", "a run each", "one run"].map((name) =>
        atLeast(`32 callers with ${name}: calls/s ÷ a key's`, quick.rates(name, "a key"), 0.8),
      ),
      atMost("1 caller: p50 ÷ the SDK proxy's", quick.latencies("a key", "SDK proxy"), 1.5),
    ],
  };
}
