import { expect, test } from "vitest";
import { isSliceOver, nextSlice, runInSlices } from "../../src/concurrency/time-slices.ts";

test("accounts take turns, however many slices one of them is waiting for", async () => {
  const served = [];
  const wait = (account) => nextSlice(account).then(() => served.push(account));

  await Promise.all(["ana", "ana", "ana", "ana", "bob", "bob", "eve"].map(wait));

  expect(served).toEqual(["ana", "bob", "eve", "ana", "bob", "ana", "ana"]);
});

test("the event loop runs between slices, and a failure stops only its own work", async () => {
  const order = [];
  function* busy() {
    for (let slice = 0; slice < 3; slice++) {
      order.push("slice");
      setImmediate(() => order.push("other"));
      while (!isSliceOver());
      yield;
    }
    throw new Error("Failed.");
  }

  await expect(runInSlices("ana", busy())).rejects.toThrow("Failed.");

  expect(order).toEqual(["slice", "other", "slice", "other", "slice", "other"]);
  await nextSlice("ana");
});
