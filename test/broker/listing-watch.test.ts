import { expect, onTestFinished, test, vi } from "vitest";
import { createListingWatch } from "../../src/broker/background/listing-watch.ts";
import { createAuthenticator } from "../../src/control/identity/authenticator.ts";
import { createRunViews } from "../../src/control/runs/view.ts";
import { createListingCache } from "../../src/core/policy/listing-cache.ts";
import { createLog } from "../../src/io/log.ts";
import { grant } from "../support/manifests.ts";
import { dispatching, runGrant } from "../support/runs.ts";
import { eventually } from "../support/world.ts";

/** A watch on a real installation, with counts of its work. */
async function watching(grants) {
  const scene = await dispatching({ grants, brokers: 0 });
  const { control } = (await scene.world.client()).local;
  const log = createLog("silent");
  const authenticator = createAuthenticator(control, log);
  const cache = createListingCache();
  const work = { polls: 0, compared: 0, steps: 0 };
  const listings = {
    *digest(...args) {
      const steps = cache.digest(...args);
      let step = steps.next();
      for (; !step.done; step = steps.next()) yield void work.steps++;
      work.compared++;
      return step.value;
    },
  };
  const current = () => control.states.current().finally(() => work.polls++);
  await control.states.fresh();
  const viewOf = createRunViews(control.db, control.states);
  const confirm = vi.spyOn(authenticator, "confirm");
  const watch = createListingWatch(
    { control: { ...control, states: { ...control.states, current } }, authenticator, viewOf, log },
    listings,
  );
  return {
    ...scene,
    work,
    confirm,
    identify: ({ token }) => authenticator.identify(token),
    /** Returns the events that each actor gets. */
    async listen(...actors) {
      const expected = work.compared + actors.length;
      const events = actors.map((actor) => {
        const own = [];
        onTestFinished(watch(actor, undefined, (event) => own.push(event)));
        return own;
      });
      await eventually(() => work.compared).toBe(expected);
      return events;
    },
  };
}

const person = (subject, ...groups) => ({ subject, groups, admin: false, keyId: undefined });

test("a change costs one listing for all who have the same access, runs too, and only they are told", async () => {
  const grants = [
    grant(),
    grant("more", { tools: ["list_comments"] }),
    runGrant(),
    runGrant("extra", { tools: ["list_comments"] }),
  ];
  const { world, start, identify, listen, work } = await watching([
    ...grants,
    grant("sales", { to: { groups: ["sales"] } }),
  ]);
  const people = Array.from({ length: 600 }, (_, n) => person(`person-${n}`, "payments"));
  const runs = [];
  for (let n = 0; n < 5; n++) runs.push(await identify(await start()));
  const [ofSales, ...others] = await listen(person("zed", "sales"), ...people, ...runs);
  Object.assign(work, { steps: 0 });

  await world.sql(
    "insert into holds (target, reason, placed_by) values ('grant/more', '', ''), ('grant/extra', '', '')",
  );

  await eventually(() => others.flat().length).toBe(others.length);
  expect(new Set(others.map(String))).toEqual(new Set(["list-changed"]));
  expect(ofSales).toEqual([]);
  // Three tools are decided for the people and three for the runs, who are left with one tool and two.
  expect(work.steps).toBe(3 + 1 + 3 + 2);
});

test("without a change nothing is compared, until a listener's Grant expires", async () => {
  const { listen, work } = await watching([
    grant(),
    grant("brief", { to: { groups: ["sales"] }, expires: "2099-01-01T00:00:00Z" }),
  ]);
  const [ofAna, ofZed] = await listen(person("ana", "payments"), person("zed", "sales"));
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.parse("2098-12-31T23:59:59Z"));
  onTestFinished(() => now.mockRestore());
  const { polls } = work;

  await eventually(() => work.polls).toBe(polls + 2);
  expect(work.compared).toBe(2);
  now.mockReturnValue(Date.parse("2099-01-01T00:00:00Z"));

  await eventually(() => ofZed).toEqual(["list-changed"]);
  expect([ofAna, work.compared]).toEqual([[], 3]);
});

test("a listener is told once when its key, run or JWT ends, and none is confirmed in the batches of requests", async () => {
  const { world, key, start, identify, listen, confirm } = await watching([grant(), runGrant()]);
  const [kept, revoked, run] = [await key("kim"), await key("bob"), await start()];
  let isJwtValid = true;
  const withJwt = { ...person("corp:eve"), isValidUnder: () => isJwtValid };
  const crowd = Array(600).fill(await identify(kept));
  const events = await listen(...crowd, await identify(revoked), await identify(run), withJwt);

  await world.sql("update keys set revoked_at = now() where id = $1", [revoked.id]);
  await world.sql("update runs set expires_at = now()");
  isJwtValid = false;

  await eventually(() => events.slice(-3)).toEqual(Array(3).fill(["unauthorized"]));
  expect(events.flat()).toHaveLength(3);
  expect(await identify(revoked)).toBeUndefined();
  expect(confirm).not.toHaveBeenCalled();
});
