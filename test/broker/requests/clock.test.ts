import { expect, test } from "vitest";
import { requesting } from "../../support/requests.ts";
import { canStepClock } from "../../support/stepping-clock.ts";
import { eventually } from "../../support/world.ts";
import { ownServer } from "../isolation/sessions.ts";

const HOUR = 3_600;

test.runIf(canStepClock)(
  "a step of the database's clock neither lengthens access nor brings it back",
  async () => {
    const { postgres, place } = await ownServer({ fakeClock: true });
    const { lee, key, as, ask, obtain, show, write } = await requesting({ world: place });
    const bob = await key("bob", "payments");
    const ended = await obtain({ for: "1s" });
    await eventually(async () => (await show(ended)).state).toBe("expired");
    const { id } = await ask({ for: "10m" }, bob);

    postgres.setClock(-HOUR);
    expect((await write()).code).toBe("request_required");

    postgres.setClock(HOUR);
    const { expiresAt } = await as(lee, "approvals_approve", { id });
    postgres.setClock(0);
    expect(Date.parse(expiresAt) - Date.now()).toBeLessThan(11 * 60_000);
    expect((await write(bob)).code).toBe("ok");
  },
);
