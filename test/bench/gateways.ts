// toolgrant beside other MCP gateways, each one process in front of the same upstream.
import { equal } from "node:assert/strict";
import { CALLERS } from "./contenders.ts";
import { interleave, median, ms, ratioOf, whole } from "./figures.ts";
import { trackerFiles } from "./manifests.ts";
import { startOtherGateways } from "./other-gateways.ts";
import { cpuOf } from "./usage.ts";

const ROUNDS = 5;

export async function measureGateways(rig) {
  const upstream = await rig.serve("upstream.ts");
  const others = await startOtherGateways(rig, `${upstream.url}/mcp`);
  const site = await rig.install();
  await site.apply(trackerFiles(upstream));
  const token = await site.key("ana");
  const contenders = {
    toolgrant: { server: await site.start("broker"), path: "/mcp/tracker", token },
    "SDK proxy": { server: await rig.serve("sdk-proxy.ts", `${upstream.url}/mcp`), path: "/mcp", token },
    ...others.gateways,
  };
  for (const one of Object.values(contenders)) one.load = await rig.load(one.server, one.path, one.token);

  const received = async () => (await (await fetch(`${upstream.url}/counts`)).json()).calls;
  const round =
    (callers, milliseconds) =>
    async ({ server, load }) => {
      const [calls, cpu] = [await received(), cpuOf(server.child.pid)];
      const result = await load.run(callers, milliseconds);
      equal((await received()) - calls, result.calls, "The upstream's count differs from the callers'.");
      return { ...result, cpu: (cpuOf(server.child.pid) - cpu) / result.calls };
    };
  await interleave(1, contenders, round(CALLERS, 4_000));
  const many = await interleave(ROUNDS, contenders, round(CALLERS, 2_000));
  const alone = await interleave(ROUNDS, contenders, round(1, 700));
  equal(await site.completed(), contenders.toolgrant.load.calls, "Receipts differ from calls.");

  const of = (rounds, field) => rounds.map((result) => result[field]);
  const latencies = (rounds) => ["p50", "p99"].map((field) => ms(median(of(rounds, field))));
  const row = (name) => [
    name,
    whole(median(of(many[name], "rate"))),
    ...latencies(many[name]),
    `${whole(median(of(many[name], "cpu")))} µs`,
    ...latencies(alone[name]),
    name === "toolgrant" ? "" : ratioOf(of(many.toolgrant, "rate"), of(many[name], "rate")).shown,
  ];
  return {
    table: [
      ["", "32 callers: calls/s", "p50", "p99", "CPU", "1 caller: p50", "p99", "toolgrant's calls/s ÷ these"],
      ...Object.keys(contenders).map(row),
    ],
    notes: [
      "toolgrant: one broker, a key, an argument rule and durable receipts. Its CPU leaves out PostgreSQL's.",
      ...others.notes,
      "Every call reached the upstream once.",
    ],
    targets: [],
  };
}
