import pLimit from "p-limit";
import type { Driver } from "./driver.ts";

/** The same driver, for work that may hold only so many of its sessions at once. The rest waits its turn. */
export function limitDriver(driver: Driver, sessions: number): Driver {
  const limit = pLimit(sessions);
  return {
    ...driver,
    acquire: () =>
      new Promise((resolve, reject) => {
        limit(async () => {
          const session = await driver.acquire();
          await new Promise<void>((endTurn) =>
            resolve({ run: session.run, release: (broken) => endTurn(session.release(broken)) }),
          );
        }).catch(reject);
      }),
  };
}
