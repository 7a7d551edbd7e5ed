import { expect, test } from "vitest";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { createWorld, governing } from "../../support/world.ts";

const guid = (n) => `${String(n).padStart(8, "0")}-7f3a-4c1e-9b2d-5e8f6a0c4d21`;
const guids = (count) => Array.from({ length: count }, (_, n) => guid(n));
const to = (...numbers) => ({ to: { groups: numbers.map((n) => `corp:${guid(n)}`) } });

test("a receipt keeps the groups that bear on its call, and replay says what it cannot know of the rest", async () => {
  const world = await createWorld();
  const [tracker, corp] = await Promise.all([world.upstream(), startIssuer()]);
  // Ana is in the groups 0 to 199, and not in 900.
  const applied = [grant("reads", to(150)), grant("others", to(900))];
  await world.apply(...governing(tracker), corp.manifest(), ...applied);
  const broker = await world.start("broker");
  const ana = await world.agent(broker, { key: { token: await corp.mint({ groups: guids(200) }) } });
  await ana.call("tracker__get_issue", { key: "PAY-1" });
  await ana.call("tracker__list_comments", { key: "PAY-1" });
  expect(await world.receipts()).toMatchObject([
    { outcome: "completed", groups: to(150).to.groups, groupsOmitted: 199 },
    { outcome: "denied", groups: [], groupsOmitted: 200 },
  ]);

  const replayed = async (...planned) => {
    world.put(...applied, ...planned);
    const { refused, allowed, unknown } = (await world.json("plan", "--replay", "1h")).replay;
    return { refused, allowed, unknown };
  };
  const none = { refused: 0, allowed: 0, unknown: 0 };
  const both = { tools: ["get_issue", "list_comments"] };
  expect(await replayed()).toEqual(none);
  expect(await replayed(grant("others", to(901)))).toEqual(none);
  expect(await replayed(grant("reads", to(900)))).toEqual({ ...none, refused: 1 });
  expect(await replayed(grant("reads", to(151)))).toEqual({ ...none, unknown: 1 });
  expect(await replayed(grant("others", { ...to(151), ...both }))).toEqual({ ...none, unknown: 1 });
  const toAna = grant("others", { to: { subjects: ["corp:ana"] }, ...both });
  expect(await replayed(toAna)).toEqual({ ...none, allowed: 1 });

  // The receipts now predate the groups that the tools are granted to.
  applied[1] = grant("others", { ...to(...Array(200).keys()), ...both });
  await world.apply(...applied);
  expect(await replayed()).toEqual(none);
  expect(await replayed(grant("reads", to(901)))).toEqual(none);

  await ana.call("tracker__get_issue", { key: "PAY-1" });
  const [{ largest }] = await world.sql(
    "select max(length(body)) as largest from events where kind = 'call'",
  );
  expect(largest).toBeLessThan(2_000);
  expect((await world.receipts()).at(-1)).not.toHaveProperty("toolGroupsDigest");
});
