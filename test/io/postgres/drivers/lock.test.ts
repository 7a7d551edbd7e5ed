import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tryLock } from "../../../../src/io/postgres/drivers/embedded/lock.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { startCommand } from "./processes.ts";

function lockFolder(name = "lock") {
  const folder = join(temporaryFolder(), name);
  mkdirSync(folder);
  return folder;
}

test("processes that fight for the lock never hold it together, and leave one link behind", async () => {
  const folder = lockFolder();
  const commands = Array.from({ length: 6 }, () => startCommand("contend", folder));
  await Promise.all(commands.map(({ ready }) => ready));
  for (const { child } of commands) child.stdin.end();

  expect(await Promise.all(commands.map(({ exited }) => exited))).toEqual([0, 0, 0, 0, 0, 0]);
  expect(readdirSync(folder)).toEqual(["240"]);
});

test.each(["lock", "a long name ".repeat(15)])(
  "a stopped holder keeps the lock in %j, and a killed one loses it",
  async (name) => {
    const folder = lockFolder(name);
    const holder = startCommand("lock", folder);
    await holder.ready;
    holder.child.kill("SIGSTOP");

    let queueIsFull = false;
    while (!queueIsFull) {
      const attempt = await tryLock(folder);
      expect(attempt).toMatchObject({ kind: "taken", pid: holder.child.pid });
      attempt.socket?.destroy();
      queueIsFull = attempt.socket === undefined;
    }

    await holder.kill();
    const attempt = await tryLock(folder);
    expect(attempt.kind).toBe("held");
    attempt.lock.release();
  },
);

test("a process that claims a number which has since been passed backs off", async () => {
  const winner = lockFolder();
  const { lock } = await tryLock(winner);
  const folder = lockFolder();
  // By now it has seen an empty folder, and will go on to claim 1.
  const slow = tryLock(folder);
  symlinkSync(join(winner, "1"), join(folder, "2"));

  expect(await slow).toMatchObject({ kind: "taken", link: join(folder, "2") });
  lock.release();
});
