import fc from "fast-check";
import { expect, test } from "vitest";
import { applyManually } from "../../../src/control/reconcile/apply.ts";
import { createStateCache } from "../../../src/control/state/live.ts";
import { compile } from "../../../src/core/compile/compile.ts";
import { parseManifestFile } from "../../../src/core/manifest/parse.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { PROFILE } from "../../support/compiled.ts";
import { connector, grant, review, toYaml } from "../../support/manifests.ts";
import { createWorld } from "../../support/world.ts";
import { following } from "./following.ts";

const TEXTS = ["plain", "caf\u00e9 \u{1f600}", 'back\\slash "quoted" \\u0000', "two\nlines"];
const grantSpec = fc.record({
  tools: fc.subarray(["get_issue", "list_comments"], { minLength: 1 }),
  to: fc.record({ groups: fc.subarray(["payments", "support"], { minLength: 1 }) }),
  arguments: fc.constantFrom(
    {},
    { key: { glob: ["PAY-*"] } },
    ...TEXTS.map((equals) => ({ key: { equals } })),
  ),
});

/** Every valid one has the Connector and its Review, so none trips the prune guard. */
const configuration = fc
  .record({
    enabled: fc.constantFrom(true, true, true, false),
    grants: fc.dictionary(
      fc.constantFrom("a", "b", "c", "d"),
      fc.tuple(fc.constantFrom("x", "y", "z/z"), grantSpec),
    ),
  })
  .map(({ enabled, grants }) => {
    const files = { "base.yaml": toYaml(connector("tracker", { enabled }), review()) };
    for (const [name, [file, spec]] of Object.entries(grants)) {
      files[`${file}.yaml`] = `${files[`${file}.yaml`] ?? ""}---\n${toYaml(grant(name, spec))}`;
    }
    return files;
  });

const BREAKAGES = {
  syntax: (text) => `${text}\n\t[`,
  strayLine: (text) => `${text}---\nstray line\n`,
  unknownTool: (text) => `${text}---\n${toYaml(grant("typo", { tools: ["nothing"] }))}`,
  unknownField: (text) => `${text}---\n${toYaml(grant("a", { too: 1 }))}`,
  duplicate: (text) => `${text}---\n${toYaml(review())}`,
};
const breakage = fc.tuple(fc.constantFrom(...Object.keys(BREAKAGES)), fc.constantFrom("base.yaml", "x.yaml"));

const compiled = (files) =>
  compile(
    Object.entries(files).map(([file, text]) => parseManifestFile(file, Buffer.from(text))),
    PROFILE,
  );
const contentOf = ({ objects }) =>
  Object.fromEntries([...objects].map(([key, { manifest, digest }]) => [key, { manifest, digest }]));
const applyAll = (control, objects) =>
  applyManually(control, { objects, by: "test", revision: null, allowPrune: true, takeOver: false });

test("a broken commit never widens access, and a valid one gives what a fresh apply gives", async () => {
  const { world, control, repository, pass } = await following();
  const { control: elsewhere } = (await (await createWorld()).client()).local;
  const access = async () => (await world.admin("access")).access;
  const seen = { applied: 0, invalid_revision: 0, narrowed: 0 };

  // One long history: whatever earlier runs have left behind must not matter.
  const step = fc.asyncProperty(configuration, fc.option(breakage, { freq: 2 }), async (valid, broken) => {
    const [how, file] = broken ?? [];
    const files = broken ? { ...valid, [file]: BREAKAGES[how](valid[file] ?? "") } : valid;
    const before = await access();
    repository.git("rm", "-r", "--quiet", "--ignore-unmatch", ".");
    repository.commit(files);

    const result = await pass();

    expect(result).toBe(broken ? "invalid_revision" : "applied");
    seen[result]++;
    const after = await access();
    if (broken) {
      expect(before).toEqual(expect.arrayContaining(after));
      if (after.length < before.length) seen.narrowed++;
      return;
    }
    await applyAll(elsewhere, []);
    await applyAll(elsewhere, compiled(files).objects);
    const state = await control.states.fresh();
    expect(contentOf(state)).toEqual(contentOf(await createStateCache(elsewhere.db).fresh()));
    expect(state.holdList).toEqual([]);
  });
  await fc.assert(step, { seed: 31, numRuns: 60, endOnFailure: true });

  expect(Math.min(...Object.values(seen))).toBeGreaterThan(3);
}, 120_000);

test("a plan after an apply is empty, and so is a second apply", async () => {
  const { control } = (await (await createWorld()).client()).local;

  const property = fc.asyncProperty(configuration, async (files) => {
    const { objects: desired, valid } = compiled(files);
    expect(valid).toBe(true);
    await applyAll(control, desired);
    for (const states of [control.states, createStateCache(control.db)]) {
      const live = [...(await states.fresh()).objects.values()];
      expect(makePlan({ desired, live, holds: [], generation: null }).changes).toEqual([]);
    }
    expect(await applyAll(control, desired)).toBeUndefined();
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});
