/** How long readiness waits for discoveries, so that one server that hangs does not keep the controller unready. */
const DISCOVERY_TIMEOUT = 3_000;

const STEPS = ["sync", "credentials", "discovery"] as const;
type Step = (typeof STEPS)[number];

interface Readiness {
  done(step: Step): void;
  /** Another controller leads, so there is no first sync to wait for. */
  skip(): void;
  isReady(): boolean;
}

/** A controller is ready after its first sync and the discoveries that follow it, so that a client's first listing has every tool. */
export function createReadiness(): Readiness {
  let next = 0;
  let syncedAt = Infinity;
  return {
    done(step) {
      if (STEPS[next] !== step) return;
      if (next++ === 0) syncedAt = performance.now();
    },
    skip() {
      next = STEPS.length;
    },
    isReady: () => next === STEPS.length || performance.now() - syncedAt > DISCOVERY_TIMEOUT,
  };
}
