// Runs many discoveries, so that servers which hang do not keep the others waiting.

import { createPacedLimiter, type PacedLimiter } from "../../concurrency/paced-limiter.ts";
import type { Problem } from "../../core/status/format.ts";
import type { Control } from "../control.ts";
import type { LiveState } from "../state/live.ts";
import { discoverTarget } from "./discover.ts";
import { type DiscoveryJob, mayContact } from "./schedule.ts";

/**
 * How many discoveries may be open at once, by how the server's last one went. Each lane has its own queue and limit,
 * so a full one delays no other. Together the limits bound the sockets and the memory that discoveries take.
 */
const MAX_RUNNING = { healthy: 256, untried: 512, failing: 64 };
const PACE = { slots: 32, slotTime: 500 };

type Lane = keyof typeof MAX_RUNNING;

/**
 * Calls `discover` when the job's turn comes, with the job as it is by then. A job whose target has been replaced,
 * disabled or held meanwhile is dropped.
 */
type DiscoveryQueue = (
  job: DiscoveryJob,
  discover: (job: DiscoveryJob, state: LiveState) => Promise<void>,
) => Promise<void>;

function laneOf({ connection, target: { lastDiscovery } }: DiscoveryJob): Lane {
  if (lastDiscovery?.checkedAt && lastDiscovery.failures === 0) return "healthy";
  // A new login, Review or limit may have cured a server that was failing.
  return lastDiscovery?.attempted === connection.discoveryRequest ? "failing" : "untried";
}

function currentJob(state: LiveState, queued: DiscoveryJob): DiscoveryJob | undefined {
  const connector = state.policy.connectors.get(queued.connection.connector.name);
  if (connector === undefined) return undefined;
  const connection = state.connection(connector);
  const target = [connection.active, connection.candidate].find(
    (one) => one?.endpointDigest === queued.target.endpointDigest,
  );
  return target && mayContact(state, { connection, target }) ? { connection, target } : undefined;
}

export function createDiscoveryQueue({ states }: Control): DiscoveryQueue {
  const limiterOf = (lane: Lane): PacedLimiter =>
    createPacedLimiter({ ...PACE, maxRunning: MAX_RUNNING[lane] });
  const lanes = {
    healthy: limiterOf("healthy"),
    untried: limiterOf("untried"),
    failing: limiterOf("failing"),
  };
  return (queued, discover) =>
    lanes[laneOf(queued)](async () => {
      const state = await states.current();
      const job = currentJob(state, queued);
      if (job) await discover(job, state);
    });
}

/** Runs the discoveries and waits for them all. Returns the problems, by Connector name. */
export async function discoverAll(control: Control, jobs: DiscoveryJob[]): Promise<Map<string, Problem>> {
  const enqueue = createDiscoveryQueue(control);
  const problems = new Map<string, Problem>();
  async function discover({ connection, target }: DiscoveryJob): Promise<void> {
    const problem = await discoverTarget(control, connection, target);
    if (problem) problems.set(connection.connector.name, problem);
  }
  await Promise.all(jobs.map((job) => enqueue(job, discover)));
  return problems;
}
