import { percentile } from "./load.ts";

const ROUNDS = 9;
const TARGET = 3;

/** Takes turns, so that a busy moment on the machine falls on every contender alike. */
async function compare(contenders, callers, milliseconds) {
  const rounds = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, load] of Object.entries(contenders))
      rounds[name].push(await load.run(callers, milliseconds));
  }
  return rounds;
}

const medianOf = (rounds, field) =>
  percentile(
    rounds.map((round) => round[field]),
    0.5,
  );

export async function measureCalls(rig) {
  const contenders = {
    "no proxy": await rig.load(rig.upstream, "/mcp"),
    "SDK proxy": await rig.load(await rig.startScript("sdk-proxy.ts", `${rig.upstream}/mcp`), "/mcp"),
    toolgrant: await rig.load((await rig.start("broker")).url, "/mcp/tracker"),
  };
  for (const load of Object.values(contenders)) await load.run(32, 6_000);
  const many = await compare(contenders, 32, 2_000);
  const one = await compare(contenders, 1, 700);

  const [{ receipts }] = await rig.sql(
    "select count(*)::int as receipts from events where outcome = 'completed'",
  );
  if (receipts !== contenders.toolgrant.calls) {
    throw new Error(`${contenders.toolgrant.calls} calls left ${receipts} completed receipts.`);
  }
  const ratios = many.toolgrant.map(({ rate }, round) => rate / many["SDK proxy"][round].rate);
  const [least, ratio, most] = [0, 0.5, 1].map((fraction) => percentile(ratios, fraction).toFixed(2));
  const row = (name) => [
    name,
    medianOf(many[name], "rate").toFixed(0),
    ...[many, one].flatMap((rounds) =>
      ["p50", "p99"].map((field) => `${medianOf(rounds[name], field).toFixed(2)} ms`),
    ),
  ];
  return {
    table: [
      ["", "32 callers: calls/s", "p50", "p99", "1 caller: p50", "p99"],
      ...Object.keys(contenders).map(row),
    ],
    notes: [
      `At 32 callers toolgrant makes ${ratio} times the SDK proxy's calls (${least} to ${most} in ${ROUNDS} rounds).`,
      `The target of ${TARGET} times is ${ratio >= TARGET ? "met" : "MISSED"}. All ${receipts} calls have a completed receipt.`,
    ],
  };
}
