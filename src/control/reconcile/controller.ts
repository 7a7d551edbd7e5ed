import type { Address } from "../../io/git/address.ts";
import type { Log } from "../../io/log.ts";
import type { Metrics } from "../../io/metrics.ts";
import type { Control } from "../control.ts";

export interface RepositoryOptions {
  address: Address;
  branch: string;
  /** The config directory inside the repository; empty for its root. */
  path: string;
  allowedSigners: string | undefined;
  /** Milliseconds. */
  fetchTimeout: number;
  propose: boolean;
}

export interface ControllerOptions {
  /** With no source, it only looks after the credentials and catalogs of what `apply` has written. */
  from: { dir: string } | RepositoryOptions | undefined;
  /** Milliseconds between polls. */
  interval: number;
  takeOver: boolean;
}

export interface RunningController {
  /** It has made its first sync, or found that another controller leads. */
  isReady(): boolean;
  stop(): Promise<void>;
}

/** The command line starts the daemon through this, since it may not import it. */
export type StartController = (
  deps: { control: Control; log: Log; metrics: Metrics },
  options: ControllerOptions,
) => Promise<RunningController>;
