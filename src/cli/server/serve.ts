import { setFlagsFromString } from "node:v8";
import type { ControllerOptions, StartController } from "../../control/reconcile/controller.ts";
import { Fault } from "../../core/fault.ts";
import { createLog } from "../../io/log.ts";
import { addProcessMetrics, createMetrics } from "../../io/metrics.ts";
import { describeTransport } from "../../io/postgres/drivers/transport.ts";
import { openTracer } from "../../io/traces/open.ts";
import type { ListenAddress } from "../../server/listen.ts";
import { startServer } from "../../server/server.ts";
import type { Cli } from "../context.ts";
import { invalidFlag, parseDurationFlag } from "../flag-values.ts";
import { DEFAULT_BRANCH, DEFAULT_PATH } from "../flags.ts";
import { onFirstSignal } from "../host.ts";
import { directoryFromFlag, forgeFromFlags, type RepositoryFlags, repositoryFromFlags } from "./source.ts";

export type ServerRole = "serve" | "controller" | "broker";

export interface ServeOptions extends RepositoryFlags {
  listen: string;
  dir?: string;
  interval: string;
  takeOver?: boolean;
}

const HOST_AND_PORT = /^(?:(?:\[([0-9a-fA-F:.]+)\]|([^:\s]+)):)?([0-9]{1,5})$/;

function parseListenFlag(text: string): ListenAddress {
  const [, ipv6, host, port] = HOST_AND_PORT.exec(text) ?? [];
  if (port !== undefined && Number(port) <= 65_535)
    return { host: ipv6 ?? host ?? "127.0.0.1", port: Number(port) };
  throw invalidFlag("--listen", text, "Give HOST:PORT, such as 127.0.0.1:8080, 0.0.0.0:8080 or [::]:8080.");
}

async function sourceFromFlags(
  cli: Cli,
  role: ServerRole,
  options: ServeOptions,
): Promise<ControllerOptions["from"]> {
  if (options.repo !== undefined) return repositoryFromFlags(cli, options);
  if (options.dir !== undefined) return directoryFromFlag(cli, options.dir);
  const { propose, allowedSigners, branch, path } = options;
  const hasRepositoryFlag =
    propose || allowedSigners !== undefined || branch !== DEFAULT_BRANCH || path !== DEFAULT_PATH;
  if (role === "serve" && !hasRepositoryFlag) return undefined;
  throw new Fault("invalid_input", "There is no source to follow.", "Pass --repo URL_OR_PATH, or --dir DIR.");
}

/** Runs `serve`, `controller` or `broker` until the first SIGTERM or SIGINT. */
export async function serve(
  cli: Cli,
  role: ServerRole,
  options: ServeOptions,
  loadController: () => Promise<StartController>,
): Promise<void> {
  const address = parseListenFlag(options.listen);
  const controllerOptions: ControllerOptions | undefined =
    role === "broker"
      ? undefined
      : {
          from: await sourceFromFlags(cli, role, options),
          interval: parseDurationFlag("--interval", options.interval),
          takeOver: options.takeOver === true,
        };
  const forge = await forgeFromFlags(cli, options);
  // By default V8 lets garbage grow to three times the live heap, and slow calls produce a lot of it.
  if (cli.host.ownsProcess) setFlagsFromString("--heap-growing-percent=50");
  const log = createLog(cli.settings.logLevel, cli.host.stderr);
  const tracer = await openTracer(cli.host, (message, reason) => log.warn({ reason }, message));
  const { control, embedded, transport } = (await cli.client({ share: true, serves: true })).local;
  const deps = { control: { ...control, forge }, log, metrics: createMetrics(), tracer };
  if (cli.host.ownsProcess) addProcessMetrics(deps.metrics);
  const connection = transport && describeTransport(transport);
  if (connection?.hint) log.warn({ hint: connection.hint }, connection.message);

  const signal = new Promise<string>((resolve) => onFirstSignal(cli.host, resolve));
  const server = await startServer(deps, {
    address,
    brokers: role !== "controller",
    from: controllerOptions?.from,
    startController: controllerOptions && (async () => (await loadController())(deps, controllerOptions)),
  });
  log.info({ role, url: server.url, database: embedded ? "embedded" : "postgres" }, "Listening.");
  cli.print({ url: server.url }, ({ url }) =>
    [
      role === "controller" ? `Listening on ${url}` : `MCP endpoint: ${url}/mcp`,
      ...(role === "broker" ? [] : [`Console: ${cli.settings.publicUrl ?? url}/`]),
    ].join("\n"),
  );

  log.info({ signal: await signal }, "Finishing the calls in flight.");
  await server.stop();
  log.info("Stopped.");
}
