import { equal } from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { spawnToolgrant } from "../support/cli.ts";
import { atMost, inMegabytes, interleave, median, megabytes, ms, ratioOf } from "./figures.ts";
import { teamFiles, teamFolders, trackerFiles } from "./manifests.ts";
import { memoryOf } from "./usage.ts";

const ROUNDS = 3;

/** The whole command on an empty database: starting, migrating, reading, planning, writing and discovering. */
async function coldApply(rig, cwd, size) {
  const { env, sql } = await rig.install();
  const start = performance.now();
  const child = spawnToolgrant(["apply", "--yes"], { cwd, env });
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, memoryOf(child.pid).peak);
  }, 50);
  child.stdout.resume();
  const [said, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  const time = performance.now() - start;
  clearInterval(watch);
  equal(code, 0, said);
  equal((await sql("select count(*)::int as stored from objects"))[0].stored, size);
  return { time, peak };
}

export async function measureApply(rig) {
  const upstream = await rig.serve("upstream.ts");
  const applying = (size) => {
    const folder = rig.folder({ ...trackerFiles(upstream), ...teamFiles(size - 3) });
    return () => coldApply(rig, folder, size);
  };
  const results = await interleave(ROUNDS, {
    "parsing 10,000": async () => ({ time: await rig.parseTime(10_000) }),
    "applying 10,000": applying(10_000),
    "applying 100,000": applying(100_000),
  });
  const [parsing, small, large] = Object.values(results).map((rounds) => rounds.map(({ time }) => time));
  const peakOf = (name) => Math.max(...results[name].map(({ peak }) => peak));
  return {
    table: [
      ["", "time", "peak memory"],
      ["parsing 10,000", ms(median(parsing)), ""],
      ["applying 10,000", ms(median(small)), megabytes(peakOf("applying 10,000"))],
      ["applying 100,000", ms(median(large)), megabytes(peakOf("applying 100,000"))],
    ],
    targets: [
      atMost("Cold apply of 10,000 ÷ parsing them", ratioOf(small, parsing), 3),
      atMost("Cold apply of 100,000 ÷ of 10,000", ratioOf(large, small), 12),
      atMost("Cold apply of 100,000: peak, MB", inMegabytes(peakOf("applying 100,000")), 2_000),
    ],
  };
}

export async function measureBoundaries(rig) {
  const upstream = await rig.serve("upstream.ts");
  const applying = (bounded) => {
    const files = { ...trackerFiles(upstream), ...teamFolders(10_000, bounded) };
    const folder = rig.folder(files);
    return async () => (await coldApply(rig, folder, Object.keys(files).length)).time;
  };
  const { without, bounded } = await interleave(5, { without: applying(false), bounded: applying(true) });
  return {
    table: [
      ["", "time"],
      ["applying 10,000 Grants", ms(median(without))],
      ["with 200 Boundaries over them", ms(median(bounded))],
    ],
    targets: [atMost("Cold apply with 200 Boundaries ÷ without", ratioOf(bounded, without), 1.25)],
  };
}
