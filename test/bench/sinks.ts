import { equal } from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { repeatReceipts } from "../console/receipts.ts";
import { sink, toFiles } from "../support/manifests.ts";
import { CALLERS } from "./contenders.ts";
import { atLeast, atMost, interleave, median, megabytes, ms, percentile, ratioOf, whole } from "./figures.ts";
import { trackerFiles } from "./manifests.ts";
import { cpuOf, memoryOf } from "./usage.ts";

const BACKLOG = 200_000;
const BACKLOG_ROUNDS = 3;
const ROUNDS = 7;
const ROUND_TIME = 4_000;

const sinkAt = (name, url) => sink(name, { url, signWith: { env: "SIGNING" } });

/** A broker under load, and a controller with these Sinks. */
async function install(rig, upstream, ...sinks) {
  const site = await rig.install();
  site.env.TOOLGRANT_SECRET_SIGNING = `whsec_${randomBytes(32).toString("base64")}`;
  site.env.TOOLGRANT_PUBLIC_URL = "https://tools.acme.example";
  const files = { ...trackerFiles(upstream), ...toFiles(...sinks) };
  await site.apply(files);
  const load = await rig.load(await site.start("broker"), "/mcp/tracker", await site.key("ana"));
  return { ...site, load, controller: await site.start("controller", "--dir", rig.folder(files)) };
}

async function caughtUp({ sql }) {
  const query = `select head_seq = (select max(seq) from events)
    and not exists (select from sinks where name = 'siem' and cursor < head_seq) as done from chain`;
  while (!(await sql(query))[0].done) await pause(100);
}

const arrivedAt = async ({ url }) => (await fetch(url)).json();

/** Puts the cursor back to the start of a sealed trail, and times the Sink from its first request to its last. */
async function catchUp(rig, site, receiver) {
  const used = async () => [cpuOf(site.controller.child.pid), await rig.postgresCpu()];
  await arrivedAt(receiver);
  const before = await used();
  await site.sql("update sinks set cursor = 0 where name = 'siem'");
  await caughtUp(site);
  const [cpu, postgres] = (await used()).map((after, index) => (after - before[index]) / BACKLOG);
  const { calls, inFirst, firstAt, lastAt } = await arrivedAt(receiver);
  equal(calls, await site.completed(), "Records differ from receipts.");
  return { rate: ((calls - inFirst) * 1000) / (lastAt - firstAt), cpu, postgres };
}

export async function measureSinks(rig) {
  const upstream = await rig.serve("upstream.ts");
  const receiver = await rig.serve("receiver.ts");
  const hung = sinkAt("hung", `${receiver.url}/hang`);
  const sites = {
    "no Sink": await install(rig, upstream),
    "a Sink that hangs": await install(rig, upstream, hung),
    "that, and one that delivers": await install(rig, upstream, hung, sinkAt("siem", receiver.url)),
  };
  const [, , delivering] = Object.values(sites);

  async function round(site) {
    const result = await site.load.run(CALLERS, ROUND_TIME);
    await caughtUp(site);
    return result;
  }
  await interleave(1, sites, round);
  await arrivedAt(receiver);
  const rounds = await interleave(ROUNDS, sites, round);
  const [none, hanging, both] = Object.values(rounds);
  const live = await arrivedAt(receiver);
  const calls = both.reduce((sum, one) => sum + one.calls, 0);
  equal(live.calls, calls, "Records differ from calls.");

  await repeatReceipts(delivering, BACKLOG - (await delivering.completed()), 1);
  await caughtUp(delivering);
  await delivering.sql("vacuum analyze");
  const { backlog } = await interleave(BACKLOG_ROUNDS, { backlog: () => catchUp(rig, delivering, receiver) });

  const of = (results, field) => results.map((result) => result[field]);
  const [least, rate, most] = [0, 0.5, 1].map((fraction) => percentile(of(backlog, "rate"), fraction));
  const delay = live.longestDelay / 1000;
  const rateRatio = (results) => ratioOf(of(results, "rate"), of(none, "rate"));
  return {
    table: [
      ["", "32 callers: calls/s", "p50", "p99"],
      ...Object.entries(rounds).map(([name, results]) => [
        name,
        whole(median(of(results, "rate"))),
        ms(median(of(results, "p50"))),
        ms(median(of(results, "p99"))),
      ]),
    ],
    notes: [
      `Calls/s with a Sink that hangs ÷ with none: ${rateRatio(hanging).shown}`,
      `With one that delivers too: ${rateRatio(both).shown}`,
      `A record costs the controller ${whole(median(of(backlog, "cpu")))} µs, and PostgreSQL ${whole(median(of(backlog, "postgres")))} µs.`,
      `The controller's peak memory: ${megabytes(memoryOf(delivering.controller.child.pid).peak)}`,
    ],
    targets: [
      atLeast(
        `signed records/s to one Sink, from a backlog of ${whole(BACKLOG)}`,
        { value: rate, shown: `${whole(rate)} (${whole(least)} to ${whole(most)})` },
        5_000,
      ),
      atMost(
        `seconds from a call to its record's arrival: the longest of ${whole(calls)}`,
        { value: delay, shown: delay.toFixed(2) },
        3,
      ),
    ],
  };
}
