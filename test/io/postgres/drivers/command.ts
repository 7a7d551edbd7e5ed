import { mkdir, rmdir } from "node:fs/promises";
import { databaseFromDriver } from "../../../../src/io/postgres/drivers/database-from-driver.ts";
import { openEmbedded } from "../../../../src/io/postgres/drivers/embedded/embedded.ts";
import { tryLock } from "../../../../src/io/postgres/drivers/embedded/lock.ts";

/* A process that uses the embedded database, for the tests to start, stop and kill. */

const [role, folder] = process.argv.slice(2);
const open = async (share) => databaseFromDriver(await openEmbedded(folder, { share, waitMs: 180_000 }));
const stay = () => {
  console.log("ready");
  return new Promise(() => process.stdin.on("end", process.exit).resume());
};

const roles = {
  async lock() {
    await tryLock(folder);
    await stay();
  },
  async serve() {
    await open(true);
    await stay();
  },
  async count() {
    const db = await open(false);
    await db.query("CREATE TABLE IF NOT EXISTS counts (n int PRIMARY KEY)");
    await db.query("INSERT INTO counts SELECT count(*) FROM counts");
    await db.close();
  },
  async stall() {
    const db = await open(false);
    await db.transaction(async (tx) => stay(await tx.query("INSERT INTO notes VALUES (99)")));
  },
  /** Takes the lock many times. Making a folder fails if anyone else is inside. */
  async contend() {
    console.log("ready");
    await new Promise((go) => process.stdin.on("end", go).resume());
    for (let held = 0; held < 40; ) {
      const attempt = await tryLock(folder);
      if (attempt.kind === "taken") {
        if (attempt.socket) await new Promise((freed) => attempt.socket.on("close", freed));
        continue;
      }
      await mkdir(`${folder}/../inside`);
      await rmdir(`${folder}/../inside`);
      attempt.lock.release();
      held++;
    }
  },
};
await roles[role]();
