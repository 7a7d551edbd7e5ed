// How `exec` starts its run: on a server, or else on the local database.
import { githubActionsToken } from "../../../agent/exec/github-actions.ts";
import type { InputOf, OutputOf } from "../../../control/operations/list.ts";
import { Fault } from "../../../core/fault.ts";
import { createClient } from "../../../sdk/index.ts";
import type { Cli } from "../../context.ts";
import { signInPath } from "../../identity/stored-sign-in.ts";
import { findRemote, type Remote } from "../../remote.ts";

const REQUEST_TIMEOUT = 30_000;

export interface Dispatcher {
  /** The broker's URL. */
  url: string;
  start(request: InputOf<"run_start">, interrupted: AbortSignal): Promise<OutputOf<"run_start">>;
  close(): Promise<void>;
}

/** Makes one request to the server at `url`. Throws a Fault if it times out, or if `interrupted` aborts. */
export async function requestWithTimeout<Result>(
  url: string,
  send: (signal: AbortSignal) => Promise<Result>,
  interrupted?: AbortSignal,
): Promise<Result> {
  const timeout = AbortSignal.timeout(REQUEST_TIMEOUT);
  try {
    return await send(interrupted ? AbortSignal.any([timeout, interrupted]) : timeout);
  } catch (error) {
    if (interrupted?.aborted) throw new Fault("cancelled", "Interrupted.", "The command was not started.");
    if (!timeout.aborted) throw error;
    throw new Fault(
      "server_unreachable",
      `No reply from ${url} within ${REQUEST_TIMEOUT / 1000} s.`,
      "Check the URL, and that the server runs.",
    );
  }
}

/** A job's own token comes before a sign-in that somebody has left on its runner. */
async function withDispatcherToken(cli: Cli, remote: Remote, audience: string): Promise<Remote["withToken"]> {
  const token = cli.settings.token ?? (await githubActionsToken(cli.host.env, audience));
  if (token !== undefined) return (send) => send(token);
  if (!remote.signedIn) {
    throw new Fault(
      "no_token",
      "There is no token to start the run with.",
      "Run `toolgrant signin`, or set TOOLGRANT_TOKEN. In GitHub Actions, give the job `permissions: id-token: write` instead.",
    );
  }
  const path = signInPath(cli.settings.home);
  cli.note(`warning: An agent that can read ${path} can act as you, outside its run.`);
  return remote.withToken;
}

async function remoteDispatcher(cli: Cli, remote: Remote, audience: string): Promise<Dispatcher> {
  const { url } = remote;
  const withToken = await withDispatcherToken(cli, remote, audience);
  return {
    url,
    start: (request, interrupted) =>
      withToken((token) =>
        requestWithTimeout(
          url,
          (signal) => createClient({ url, token }).runStart(request, { signal }),
          interrupted,
        ),
      ),
    close: async () => {},
  };
}

/** Starts the run directly on the database, and serves it from a broker in this process until `close`. */
async function localDispatcher(cli: Cli): Promise<Dispatcher> {
  const { databaseExists } = await import("../../../io/postgres/open.ts");
  // A local run is started as the local administrator. Someone who has set a token expects the run to be
  // limited to that token's access, so refuse instead of ignoring the token.
  if (cli.settings.token !== undefined || !databaseExists(cli.settings)) {
    throw new Fault(
      "no_server",
      "TOOLGRANT_URL is not set.",
      "Set it to the broker's URL, or run `toolgrant signin URL`. To try this on the local database, apply a Project and leave TOOLGRANT_TOKEN unset.",
    );
  }
  const [{ startServer }, { createLog }, { createMetrics }, { openLocalTracer }, client] = await Promise.all([
    import("../../../server/server.ts"),
    import("../../../io/log.ts"),
    import("../../../io/metrics.ts"),
    import("../../broker/local-tracer.ts"),
    cli.client({ share: true }),
  ]);
  const tracer = await openLocalTracer(cli);
  const server = await startServer(
    {
      control: client.local.control,
      log: createLog("error", cli.host.stderr),
      metrics: createMetrics(),
      tracer,
    },
    { address: { host: "127.0.0.1", port: 0 }, brokers: true, from: undefined, startController: undefined },
  );
  return { url: server.url, start: (request) => client.call("run_start", request), close: server.stop };
}

export function openDispatcher(cli: Cli, audience: string): Promise<Dispatcher> {
  const remote = findRemote(cli.settings);
  return remote ? remoteDispatcher(cli, remote, audience) : localDispatcher(cli);
}
