// What tracing costs. Each contender is a broker of its own, on one database and one upstream.
import { reservePort } from "../support/ports.ts";
import { costed } from "./calls.ts";
import { CALLERS } from "./contenders.ts";
import { atLeast, atMost, interleave, median, ms, ratioOf, whole } from "./figures.ts";
import { trackerFiles } from "./manifests.ts";

const ROUNDS = 9;

export async function measureTraces(rig) {
  const [upstream, collector] = [await rig.serve("upstream.ts"), await rig.serve("collector.ts")];
  const closed = rig.kept(await reservePort(), ({ release }) => release());
  const site = await rig.install();
  await site.apply(trackerFiles(upstream));
  const key = await site.key("ana");
  async function sendingTo(endpoint) {
    const server = await site.startWith(endpoint && { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint }, "broker");
    return { server, load: await rig.load(server, "/mcp/tracker", key) };
  }
  const contenders = {
    untraced: await sendingTo(undefined),
    "every call traced": await sendingTo(collector.url),
    "a dead collector": await sendingTo(`http://127.0.0.1:${closed.port}`),
    "a hanging collector": await sendingTo(`${collector.url}/hanging`),
  };

  for (const { load } of Object.values(contenders)) await load.run(CALLERS, 6_000);
  const results = await interleave(ROUNDS, contenders, (one) => costed(rig, one, CALLERS, 2_000));

  const traced = contenders["every call traced"];
  await traced.server.stop();
  const spans = Number(await (await fetch(collector.url)).text());
  const sent = 2 * traced.load.calls;

  const of = (name, field) => results[name].map((round) => round[field]);
  const names = Object.keys(contenders);
  return {
    table: [
      ["", "32 callers: calls/s", "p50", "p99", "CPU"],
      ...names.map((name) => [
        name,
        whole(median(of(name, "rate"))),
        ...["p50", "p99"].map((field) => ms(median(of(name, field)))),
        `${whole(median(of(name, "cpu")))} µs`,
      ]),
    ],
    targets: [
      ...names
        .slice(1)
        .map((name) =>
          atLeast(`With ${name}: calls/s ÷ untraced`, ratioOf(of(name, "rate"), of("untraced", "rate")), 0.8),
        ),
      atMost(
        `Of the ${whole(sent)} spans of traced calls, those lost`,
        { value: sent - spans, shown: whole(sent - spans) },
        0,
      ),
    ],
  };
}
