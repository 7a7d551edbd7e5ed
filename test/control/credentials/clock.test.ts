import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tokenRecordOf } from "../../../src/control/connectors/endpoints.ts";
import { currentTokens } from "../../../src/control/credentials/oauth/renew.ts";
import { startIssuer } from "../../support/issuer.ts";
import { grant } from "../../support/manifests.ts";
import { age, protect, signIn, tokenRequests } from "../../support/oauth.ts";
import { callAs, checkout, invokeAs, RUN, runGrant } from "../../support/runs.ts";
import { canStepClock, steppingClock } from "../../support/stepping-clock.ts";
import { eventually, governing } from "../../support/world.ts";

const HOUR = 3_600;
const createWorld = steppingClock();

/** Somebody signs in while the clock is `step` seconds off. `load` gets the access token, as a broker would. */
async function signedIn(step = 0) {
  const world = await createWorld();
  const issuer = await startIssuer();
  const tracker = await world.upstream();
  protect(tracker, issuer);
  await world.apply(...governing(tracker, { connector: { auth: { type: "oauth2" } } }));
  world.setClock(step);
  await signIn(world, issuer);
  world.setClock(0);

  const { control } = (await world.client()).local;
  const { policy, credentialVersions } = await control.states.fresh();
  const record = tokenRecordOf(control, policy.connectors.get("tracker").manifest, credentialVersions[0]);
  let reads = 0;
  const query = (sql, ...rest) => {
    if (sql.includes("from oauth_tokens")) reads++;
    return control.db.query(sql, ...rest);
  };
  const before = tokenRequests(issuer);
  return {
    world,
    load: () => currentTokens({ ...control, db: { ...control.db, query } }, record, { unsaved: {} }),
    reads: () => reads,
    renewals: () => tokenRequests(issuer) - before,
  };
}

describe.runIf(canStepClock)("when the database's clock steps", () => {
  test("a token with more time left than it was issued for is renewed, once", async () => {
    const { load, renewals } = await signedIn(HOUR);

    await load();
    await load();

    expect(renewals()).toBe(1);
  });

  test("a run keeps its credential revision through a later rotation", async () => {
    const world = await createWorld();
    const tracker = await world.upstream();
    function rotateTo(revision) {
      world.secret("tracker", `token-${revision}`);
      const auth = { type: "bearer", secret: { file: "tracker" }, revision };
      const specs = { connector: { auth }, review: { credentialRevision: revision } };
      return world.apply(...governing(tracker, specs), checkout(), runGrant(), grant());
    }
    await rotateTo("1");
    const ana = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
    world.setClock(HOUR);
    const run = await invokeAs(world, ana, "run_start", RUN);
    world.setClock(0);

    await rotateTo("2");
    await callAs(await world.start("broker"), run, "get_issue", { key: "A" });

    expect(tracker.calls.map(({ headers }) => headers.authorization)).toEqual(["Bearer token-1"]);
  });

  test("a pause that began in the future is over", async () => {
    const { world, load, renewals } = await signedIn();
    await age(world);
    const problem = JSON.stringify({ code: "oauth_failed", message: "Down.", hint: "" });
    await world.sql("update oauth_tokens set leased_until = now() + interval '1 hour', problem = $1", [
      problem,
    ]);

    await load();

    expect(renewals()).toBe(1);
  });

  test.for([HOUR, -HOUR])(
    "by %d s, another process's lease is honoured, but no longer than a lease lasts",
    async (step) => {
      const { world, load, reads, renewals } = await signedIn();
      await world.sql("update oauth_tokens set leased_until = now() + interval '30 seconds'");
      world.setClock(step);
      await age(world);
      const now = vi.spyOn(performance, "now").mockReturnValue(performance.now());
      onTestFinished(() => now.mockRestore());

      const loading = load();
      await eventually(() => reads() + renewals()).toBeGreaterThan(2);
      expect(renewals()).toBe(0);
      now.mockReturnValue(performance.now() + 31_000);
      await loading;

      expect(renewals()).toBe(1);
    },
  );
});
