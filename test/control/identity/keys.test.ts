import { expect, test } from "vitest";
import { createWorld } from "../../support/world.ts";

test("keys are searched, and listed newest first on request", async () => {
  const world = await createWorld();
  const make = (subject, ...groups) => world.admin("key_create", { subject, groups });
  const [ana, ben] = [await make("ana", "payments"), await make("ben", "Payments-eu"), await make("ci-bot")];
  await world.admin("key_revoke", { id: ana.id });
  await world.admin("revoke", { target: "subject/ben", reason: "INC-1" });
  const subjects = async (...flags) =>
    (await world.json("key", "list", ...flags)).keys.map(({ subject }) => subject);

  expect(await subjects()).toEqual(["ana", "ben", "ci-bot"]);
  expect(await subjects("--order", "newest", "--search", "payments")).toEqual(["ben", "ana"]);
  expect(await subjects("--state", "revoked")).toEqual(["ana"]);
  expect(await subjects("--search", `Bearer ${ben.token}`)).toEqual(["ben"]);
  expect((await world.run("key", "list", "--search", "ben")).stdout).toContain(" held ");
  expect((await world.admin("key_list", { order: "newest", limit: 1, cursor: "1" })).keys).toMatchObject([
    { id: ben.id },
  ]);
});
