import { setTimeout as pause } from "node:timers/promises";
import { createRepository } from "../support/git.ts";
import { toFiles } from "../support/manifests.ts";
import { atMost, interleave, median, ms, percentile, ratioOf } from "./figures.ts";
import { readsOf, teamFiles, teamFolders, trackerFiles } from "./manifests.ts";

const ROUNDS = 9;
const SIZE = 10_000;
const PATIENCE = 120_000;

/** From a push to the first call that obeys it, with a controller and a broker as separate processes. */
export async function measureSync(rig) {
  const repository = createRepository(rig.folder());
  // Otherwise git packs the big commit in the background, during the rounds that follow it.
  repository.git("config", "gc.autoDetach", "false");
  repository.commit(trackerFiles(await rig.serve("upstream.ts")));
  const site = await rig.install();
  await site.run("apply --yes", repository.dir);
  await site.start("controller", "--repo", repository.url, "--interval", "100ms");
  const agent = await rig.load(await site.start("broker"), "/mcp/tracker", await site.key("ana"));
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

  const { few } = await interleave(ROUNDS, { few: timeCommit });
  const first = await timeCommit(teamFiles(SIZE - 3));
  const { parsing, many } = await interleave(ROUNDS, {
    parsing: () => rig.parseTime(SIZE),
    many: timeCommit,
  });
  const removed = Object.fromEntries(Object.keys(teamFiles(SIZE - 3)).map((file) => [file, null]));
  await timeCommit({ ...removed, ...teamFolders(SIZE - 3, true) });
  const withTeams = await interleave(ROUNDS, { parsing: () => rig.parseTime(SIZE), many: timeCommit });
  await timeCommit({ "teams/t0/broken.yaml": "{{{" });
  const { besideBroken } = await interleave(ROUNDS, { besideBroken: timeCommit });
  const row = (name, times) => [name, ms(median(times)), ms(percentile(times, 1))];
  return {
    table: [
      ["", "median", "slowest"],
      row("a one-file commit among 3", few),
      row("a one-file commit among 10,000", many),
      row("the same, with 200 Boundaries", withTeams.many),
      row("the same, with a broken folder", besideBroken),
      row("parsing 10,000", parsing),
    ],
    notes: [`The commit that added the 10,000 took ${ms(first)}.`],
    targets: [
      atMost("A one-file commit among 10,000 ÷ parsing them", ratioOf(many, parsing), 0.5),
      atMost("The same, with 200 Boundaries", ratioOf(withTeams.many, withTeams.parsing), 0.5),
    ],
  };
}
