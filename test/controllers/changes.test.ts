import { expect, test, vi } from "vitest";
import { changesLoop } from "../../controllers/changes.ts";
import { requestSync } from "../../src/io/postgres/tables/sync.ts";
import { following } from "../control/reconcile/following.ts";

test("a sync request wakes the loops once, even if a sync has served it before it is noticed", async () => {
  const { control, repository, pass: sync } = await following();
  repository.commit();
  const onSyncRequest = vi.fn();
  const loop = changesLoop({ db: control.db, onSyncRequest, onStateChange() {} });
  const poll = () => loop.pass(new AbortController().signal);
  await poll();
  expect(onSyncRequest).not.toHaveBeenCalled();

  await requestSync(control.db);
  await sync();
  await poll();
  await poll();

  expect(onSyncRequest).toHaveBeenCalledOnce();
});
