import { equal } from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { createClient } from "../../dist/src/sdk/index.js";
import { grant, issuer, project, toFiles } from "../support/manifests.ts";
import { startIssuer } from "./issuer.ts";
import { keysOf, trackerFiles } from "./manifests.ts";

export const CALLERS = 32;

const RUN = { project: "checkout", repository: "api", role: "implementer", stage: "implement" };
const ROLE = {
  capabilities: ["external_mcp"],
  startedBy: { groups: ["payments"] },
  budget: { calls: 10_000_000, resultBytes: 65_536 },
};

const forEachCaller = (make) => Promise.all(Array.from({ length: CALLERS }, (_, n) => make(n)));

/** An installation of its own, whose controller seals the receipts while the calls go on. */
async function startSealed(rig, upstream) {
  const site = await rig.install();
  await site.apply(trackerFiles(upstream));
  const controller = await site.start("controller", "--dir", rig.folder(trackerFiles(upstream)));
  const server = await site.start("broker");
  const load = await rig.load(server, "/mcp/tracker", await site.key("ana"));
  const isSealed = async () =>
    (await site.sql("select head_seq = (select max(seq) from events) as done from chain"))[0].done;
  const contender = {
    server,
    load,
    controller,
    // Sealing lags by a second. So a round begins with a second's receipts waiting, and leaves none to the next one.
    before: (callers) => load.run(callers, 1_000),
    async after() {
      while (!(await isSealed())) await pause(50);
    },
  };
  return { site, contender };
}

/** Each way to the same upstream, with the process that is in between. One broker serves all but the sealing one. */
export async function startContenders(rig) {
  const upstream = await rig.serve("upstream.ts");
  const proxy = await rig.serve("sdk-proxy.ts", `${upstream.url}/mcp`);
  const corp = rig.kept(await startIssuer(), ({ close }) => close());
  const site = await rig.install();
  await site.apply({
    ...trackerFiles(upstream),
    ...toFiles(
      issuer("corp", { url: corp.url }),
      project("checkout", { roles: { implementer: ROLE } }),
      grant("people", { arguments: keysOf("PAY"), to: { groups: ["corp:payments"] } }),
      grant("runs", { arguments: keysOf("PAY"), to: { project: "checkout" } }),
    ),
  });
  const key = await site.key("ana");
  const broker = await site.start("broker");
  const ana = createClient({ url: broker.url, token: key });
  const startRun = async () => (await ana.runStart(RUN)).token;

  const sealed = await startSealed(rig, upstream);

  const through = async (server, path, tokens) => ({ server, load: await rig.load(server, path, ...tokens) });
  const brokered = (tokens) => through(broker, "/mcp/tracker", tokens);
  const contenders = {
    "no proxy": await through(upstream, "/mcp", [key]),
    "SDK proxy": await through(proxy, "/mcp", [key]),
    "a key": await brokered([key]),
    "a key, sealing": sealed.contender,
    "a JWT each": await brokered(await forEachCaller((n) => corp.mint(`person-${n}`))),
    "a run each": await brokered(await forEachCaller(startRun)),
    "one run": await brokered([await startRun()]),
  };

  /** Gives the number of receipts. */
  async function verify() {
    const callsOf = (some) => some.reduce((sum, { load }) => sum + load.calls, 0);
    const all = Object.values(contenders);
    const receipts = await site.completed();
    equal(receipts, callsOf(all.filter(({ server }) => server === broker)), "Receipts differ from calls.");
    equal(await sealed.site.completed(), sealed.contender.load.calls, "Receipts differ from calls.");
    const { calls: received } = await (await fetch(`${upstream.url}/counts`)).json();
    equal(received, callsOf(all), "The upstream's count differs from the callers'.");
    const [{ spent }] = await site.sql("select sum(calls)::int as spent from runs");
    equal(spent, callsOf([contenders["a run each"], contenders["one run"]]), "Budgets differ from calls.");
    return receipts + sealed.contender.load.calls;
  }
  return { contenders, verify };
}
