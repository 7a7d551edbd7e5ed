import type { Control } from "../src/control/control.ts";
import type { ControllerOptions, RunningController } from "../src/control/reconcile/controller.ts";
import { directorySource } from "../src/control/reconcile/directory-source.ts";
import { type GitSource, gitSource } from "../src/control/reconcile/git-source.ts";
import { claimDatabase } from "../src/control/reconcile/ownership.ts";
import type { ConfigSource } from "../src/control/reconcile/source.ts";
import type { SyncResult } from "../src/control/reconcile/sync.ts";
import { loadProfile } from "../src/io/files/profile.ts";
import type { Log } from "../src/io/log.ts";
import type { Metrics } from "../src/io/metrics.ts";
import { forgetForge } from "../src/io/postgres/tables/forge.ts";
import { reportProposals } from "../src/io/postgres/tables/sync.ts";
import { changesLoop } from "./changes.ts";
import { countLoop } from "./count.ts";
import { credentialsLoop, vaultLoop } from "./credentials.ts";
import { discoveryLoop } from "./discovery.ts";
import { forgeLoops } from "./forge.ts";
import { healLoop } from "./heal.ts";
import { leaseLoop } from "./lease.ts";
import { type Loop, type RunningLoop, runLoop } from "./loop.ts";
import { monitorLoop } from "./monitor.ts";
import { proposalsLoop } from "./proposals.ts";
import { pruneLoop } from "./prune.ts";
import { sealLoop } from "./seal.ts";
import { sinksLoop } from "./sinks.ts";
import { syncLoop } from "./sync.ts";
import { tidyLoop } from "./tidy.ts";
import { watchDirectory } from "./watch.ts";

/** Milliseconds from the end of one pass of each loop to the start of the next. The sync loop has `--interval`. */
const INTERVALS = {
  changes: 250,
  lease: 1_000,
  discovery: 1_000,
  monitor: 1_000,
  seal: 1_000,
  // Each pass of `seal` that finds events also wakes it.
  sinks: 1_000,
  credentials: 5_000,
  // Each pass of `credentials` also wakes it.
  vault: 60_000,
  heal: 20_000,
  proposals: 60_000,
  // Each commit and each new proposal also wakes these two.
  statuses: 60_000,
  pullRequests: 60_000,
  count: 60_000,
  tidy: 3_600_000,
  prune: 3_600_000,
};

type LoopName = keyof typeof INTERVALS | "sync";
type Intervals = Record<LoopName, number>;

/** How long readiness waits for discoveries, so that one server that hangs does not keep the controller unready. */
const READINESS_TIMEOUT = 3_000;

const READINESS_STEPS = ["sync", "credentials", "vault", "discovery"] as const;
type ReadinessStep = (typeof READINESS_STEPS)[number];

interface Readiness {
  done(step: ReadinessStep): void;
  /** Another controller leads, so there is no first sync to wait for. */
  skip(): void;
  isReady(): boolean;
}

/** A controller is ready after its first sync and the discoveries that follow it, so that a client's first listing has every tool. */
function createReadiness(): Readiness {
  let next = 0;
  let syncedAt = Infinity;
  return {
    done(step) {
      if (READINESS_STEPS[next] !== step) return;
      if (next++ === 0) syncedAt = performance.now();
    },
    skip() {
      next = READINESS_STEPS.length;
    },
    isReady: () => next === READINESS_STEPS.length || performance.now() - syncedAt > READINESS_TIMEOUT,
  };
}

function directoryOf({ from }: ControllerOptions): string | undefined {
  return from && "dir" in from ? from.dir : undefined;
}

/** Starts the loops, and says which wakes which. Tests pass shorter `intervals`. */
export async function startController(
  { control, log, metrics }: { control: Control; log: Log; metrics: Metrics },
  options: ControllerOptions,
  intervals: Partial<Intervals> = {},
): Promise<RunningController> {
  const { db, forge } = control;
  const { keep } = control.settings;
  const { from, interval, takeOver } = options;
  const profile = loadProfile(control.settings);
  const dir = directoryOf(options);
  const repository = from && "address" in from ? await gitSource(from) : undefined;
  const source: ConfigSource | undefined = dir === undefined ? repository : directorySource(dir);
  const proposes = repository !== undefined && from !== undefined && "propose" in from && from.propose;
  let forgeSource: GitSource | undefined;
  // Everything that can fail is done before any loop starts, since a running loop would keep the process from exiting.
  try {
    if (source) await claimDatabase(db, source, profile, takeOver);
    if (source && !proposes) await reportProposals(db, []);
    if (source && !forge) await forgetForge(db);
    if (forge && from && "address" in from) forgeSource = await gitSource(from);
  } catch (error) {
    await repository?.mirror.close();
    throw error;
  }

  const readiness = createReadiness();
  const every: Intervals = { ...INTERVALS, sync: interval, ...intervals };
  const start = (loop: Loop<LoopName>): RunningLoop =>
    runLoop(loop, { every: every[loop.name], log, metrics });
  const loops = new Map<LoopName, RunningLoop>();
  let leads: boolean | undefined;
  const wake = (...names: LoopName[]): void => {
    for (const name of names) loops.get(name)?.wake();
  };
  const startForLeader = (loop: Loop<LoopName>): void => {
    const pass: Loop["pass"] = async (signal) => (leads ? loop.pass(signal) : undefined);
    loops.set(loop.name, start({ ...loop, pass }));
  };
  const forging =
    forge &&
    forgeSource &&
    forgeLoops({ control, forge, source: forgeSource, onFailure: () => wake("proposals") });
  const pullRequests = forging && {
    wake: () => wake("pullRequests"),
    isFailing: () => forging.isFailing("pullRequests"),
  };

  function onLeadership(isLeader: boolean): void {
    if (!isLeader) readiness.skip();
    if (isLeader === leads) return;
    leads = isLeader;
    metrics.leader.set(Number(isLeader));
    log.info({ source: source?.name }, isLeader ? "This controller leads." : "This controller stands by.");
    wake(...loops.keys());
  }

  function afterSync(outcome: SyncResult | Error): void {
    const tip = repository?.tip();
    if (tip && forging?.attempted(outcome, tip)) wake("statuses", "pullRequests");
    const changed = "kind" in outcome && outcome.kind === "applied";
    if (changed || !readiness.isReady()) wake("credentials", "proposals");
    readiness.done("sync");
  }

  function afterCredentials(): void {
    readiness.done("credentials");
    wake("vault", "discovery");
  }

  function afterVault(): void {
    readiness.done("vault");
    wake("discovery");
  }

  const onSyncRequest = (): void =>
    wake("sync", "heal", "credentials", "proposals", "statuses", "pullRequests");
  const onStateChange = (): void => wake("credentials", "proposals", "monitor");
  const onDiscovered = (): void => wake("discovery", "proposals");
  const onCatalogChange = (): void => wake("proposals");
  startForLeader(changesLoop({ db, onSyncRequest, onStateChange }));
  startForLeader(credentialsLoop({ control, configDir: dir, afterPass: afterCredentials }));
  startForLeader(vaultLoop({ control, configDir: dir, afterPass: afterVault }));
  startForLeader(
    discoveryLoop({ control, log, onDiscovered, onCatalogChange, onIdle: () => readiness.done("discovery") }),
  );
  startForLeader(tidyLoop(control));
  startForLeader(monitorLoop(control));
  startForLeader(sealLoop(db, () => wake("sinks")));
  startForLeader(sinksLoop({ control, log }));
  if (keep !== undefined) startForLeader(pruneLoop({ db, log, keep }));
  startForLeader(countLoop(db));
  if (source) {
    startForLeader(syncLoop({ db, source, profile, log, metrics, afterPass: afterSync }));
    startForLeader(healLoop({ db, source, profile, log }));
  } else readiness.done("sync");
  if (proposes) startForLeader(proposalsLoop({ control, source: repository, pullRequests }));
  for (const loop of forging?.loops ?? []) startForLeader(loop);
  const lease = start(leaseLoop({ db, source, onLeadership }));
  const watcher = dir === undefined ? undefined : watchDirectory(dir, log, () => wake("sync"));

  return {
    isReady: readiness.isReady,
    async stop() {
      await Promise.all([watcher, ...loops.values()].map((running) => running?.stop()));
      await lease.stop();
      await repository?.mirror.close();
    },
  };
}
