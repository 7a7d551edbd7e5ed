import { expect, test } from "vitest";
import { createSync } from "../../../src/control/reconcile/sync.ts";
import { Fault } from "../../../src/core/fault.ts";
import { PROFILE } from "../../support/compiled.ts";
import { BASE, following } from "./following.ts";

test("no fault of the database is recorded against the repository", async () => {
  const { control, repository, source, status } = await following();
  repository.commit(BASE);

  for (const code of ["store_unavailable", "store_login_refused", "store_forbidden", "store_missing"]) {
    const db = { ...control.db, transaction: () => Promise.reject(new Fault(code, "It failed.", "Fix it.")) };
    await expect(createSync(db, source, PROFILE)(new AbortController().signal)).rejects.toMatchObject({
      code,
    });
    expect((await status()).problem, code).toBeNull();
  }
});
