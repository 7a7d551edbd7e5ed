import { expect, test } from "vitest";
import { gitops } from "../../controllers/gitops.ts";
import { grant, toFiles } from "../../support/manifests.ts";
import { STORES } from "../../support/postgres.ts";
import { dispatching } from "../../support/runs.ts";
import { eventually } from "../../support/world.ts";

test.for(STORES)("holds and revocations are found behind many runs (%s)", async (store) => {
  const { world, ana, as, key, start } = await dispatching({ brokers: 0, world: { store } });
  const ben = await key("ben");
  await world.admin("revoke", { target: "subject/ben", reason: "INC-1" });
  await world.admin("disable", { connector: "tracker", reason: "INC-2" });
  await world.admin("key_revoke", { id: ben.id });
  for (let n = 0; n < 25; n++) await as(ana, "run_finish", { id: (await start()).id });
  const actions = async (query) => (await world.admin("history", query)).acts.map(({ action }) => action);

  const shown = (await world.run("history")).stdout;
  expect(shown).toMatch(/key_revoke.*INC-2.*INC-1/s);
  expect(shown).not.toContain("run_start");
  expect(await actions({ kinds: ["holds"] })).toEqual(["disable", "revoke"]);
  expect(await actions({ kinds: ["keys"], search: ben.id.toUpperCase() })).toEqual([
    "key_revoke",
    "key_create",
  ]);
  expect((await world.json("history", "--search", ben.token)).acts).toHaveLength(2);
  expect(await actions({ by: "ana", limit: 100 })).toHaveLength(50);
  expect(await actions({ kinds: ["runs"], limit: 2 })).toEqual(["run_finish", "run_start"]);
  expect(await world.json("history", "--until", "1h")).toEqual({ generations: [], acts: [], next: null });
  expect((await world.json("history", "--since", "1h", "--kinds", "applied")).generations).toHaveLength(1);
});

test("paging gives each generation and each act once, and a generation names its commit's author", async () => {
  const { world, repository, start, applied } = await gitops();
  await start("controller");
  await eventually(applied).toBe(repository.git("rev-parse", "HEAD"));
  for (const name of ["one", "two"]) {
    const author = `--author=Zoë ${name} <${name}@example.com>`;
    await eventually(applied).toBe(repository.commit(toFiles(grant(name)), "Add a Grant", author));
  }
  for (let n = 0; n < 5; n++) await world.admin("key_create", { subject: `bot-${n}` });
  const authors = async (query) =>
    (await world.admin("history", query)).generations.map(({ author }) => author);

  const pages = [await world.json("history", "--limit", "2")];
  while (pages.at(-1).next)
    pages.push(await world.json("history", "--limit", "2", "--cursor", pages.at(-1).next));

  const { generations, acts } = await world.admin("history", { limit: 100 });
  expect(pages.length).toBeGreaterThan(3);
  expect([pages.flatMap((page) => page.generations), pages.flatMap((page) => page.acts)]).toEqual([
    generations,
    acts,
  ]);
  expect(await authors()).toEqual([
    "Zoë two <two@example.com>",
    "Zoë one <one@example.com>",
    "Admin <admin@example.com>",
  ]);
  for (const query of [{ by: "Zoë one" }, { by: "one@example.com" }, { search: "grant/one" }])
    expect(await authors(query)).toEqual(["Zoë one <one@example.com>"]);
  expect((await world.run("history")).stdout).toContain("Zoë two <two@example.com>");
});
