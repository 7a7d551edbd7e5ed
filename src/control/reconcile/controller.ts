// The interface of the controller daemon, which is implemented in controllers/.

import type { GitRemote } from "../../io/git/remote.ts";
import type { Log } from "../../io/log.ts";
import type { Metrics } from "../../io/metrics.ts";
import type { Control } from "../control.ts";

export interface RepositoryOptions {
  address: GitRemote;
  branch: string;
  /** The config directory inside the repository; empty for its root. */
  path: string;
  allowedSigners: string | undefined;
  /** Milliseconds. */
  fetchTimeout: number;
  propose: boolean;
}

export interface ControllerOptions {
  /**
   * The directory or repository to follow. With neither, the controller only maintains the credentials and catalogs
   * of what `toolgrant apply` has written.
   */
  from: { dir: string } | RepositoryOptions | undefined;
  /** Milliseconds between polls. */
  interval: number;
  takeOver: boolean;
}

export interface RunningController {
  /** True once it has made its first sync, or has found that another controller leads. */
  isReady(): boolean;
  stop(): Promise<void>;
}

/** The command line may not import the daemon, so main.ts hands it a function of this type. */
export type StartController = (
  deps: { control: Control; log: Log; metrics: Metrics },
  options: ControllerOptions,
) => Promise<RunningController>;
