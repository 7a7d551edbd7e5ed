import { createSemaphore } from "../../../concurrency/semaphore.ts";
import type { Driver } from "./driver.ts";

/** The same driver, for work that may hold only so many of its sessions at once. The rest waits its turn. */
export function limitDriver(driver: Driver, sessions: number): Driver {
  const takeTurn = createSemaphore(sessions);
  return {
    ...driver,
    async acquire() {
      const endTurn = await takeTurn();
      const session = await driver.acquire().catch((error: unknown) => {
        endTurn();
        throw error;
      });
      return {
        run: session.run,
        release(broken) {
          session.release(broken);
          endTurn();
        },
      };
    },
  };
}
