import { setTimeout as pause } from "node:timers/promises";
import { grant, toFiles } from "../support/manifests.ts";
import { percentile } from "./load.ts";
import { readsOf } from "./rig.ts";

const COMMITS = 9;
const SIZES = [10, 1_000, 10_000];
const PATIENCE = 120_000;

/** From a push to the first call that obeys it, with a controller and a broker as separate processes. */
export async function measureSync(rig) {
  const { repository } = rig;
  await rig.start("controller", "--repo", repository.url, "--interval", "100ms");
  const agent = await rig.load((await rig.start("broker")).url, "/mcp/tracker");
  let commits = 0;

  async function timeCommit(files = {}) {
    const prefix = `P${++commits}`;
    repository.commit({ ...files, ...toFiles(readsOf(prefix)) });
    const pushed = performance.now();
    while (!(await agent.isAllowed(`${prefix}-1`))) {
      if (performance.now() - pushed > PATIENCE) throw new Error("A commit was not enforced.");
      await pause(10);
    }
    return performance.now() - pushed;
  }

  const table = [["manifests", "the commit that adds them", "then a one-file commit: median", "slowest"]];
  for (const size of SIZES) {
    const others = Array.from({ length: size - 3 }, (_, n) =>
      grant(`team-${n}`, { to: { groups: [`team-${n}`] } }),
    );
    const first = await timeCommit(toFiles(...others));
    const times = [];
    for (let commit = 0; commit < COMMITS; commit++) times.push(await timeCommit());
    const figures = [first, percentile(times, 0.5), percentile(times, 1)];
    table.push([String(size), ...figures.map((time) => `${time.toFixed(0)} ms`)]);
  }
  return {
    table,
    notes: ["Each time runs from the push to the first call that obeys it, polling every 100 ms."],
  };
}
