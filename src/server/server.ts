// Composes one server process from the broker, the API, the health routes and, on a controller, the loops.
import { Hono } from "hono";
import { jwksRoutes } from "../api/jwks.ts";
import { challenger, protectedResourceRoutes } from "../api/protected-resource.ts";
import type { NodeEnv } from "../api/router.ts";
import { apiRoutes } from "../api/routes.ts";
import { webhookRoutes } from "../api/webhook.ts";
import { createBroker } from "../broker/broker.ts";
import { mcpEndpoint } from "../broker/endpoint/routes.ts";
import type { BrokerDeps } from "../broker/types.ts";
import { createAuthenticator } from "../control/identity/authenticator.ts";
import { repositoryWorkspace } from "../control/proposals/repository-workspace.ts";
import { directoryWorkspace } from "../control/proposals/workspace.ts";
import type { ControllerOptions, RunningController } from "../control/reconcile/controller.ts";
import { isStoreOutage } from "../core/fault.ts";
import { createGauges } from "./gauges.ts";
import { healthRoutes } from "./health.ts";
import { type ListenAddress, startListener } from "./listen.ts";

interface ServerOptions {
  address: ListenAddress;
  /** Whether it serves `/mcp`. */
  brokers: boolean;
  /** The directory or repository that a controller follows. */
  from: ControllerOptions["from"];
  /** Given for a server that is also a controller. */
  startController: (() => Promise<RunningController>) | undefined;
}

export interface RunningServer {
  url: string;
  /** Fails readiness, lets the calls in flight finish, sends their spans, and then stops. */
  stop(): Promise<void>;
}

export async function startServer(
  { control, log, metrics, tracer }: Omit<BrokerDeps, "authenticator">,
  { address, brokers, from, startController }: ServerOptions,
): Promise<RunningServer> {
  const { db, settings } = control;
  const isController = startController !== undefined;
  const authenticator = createAuthenticator(control, log);
  // Every server has a broker: a controller serves no `/mcp`, but its playground and its chat call tools.
  const broker = await createBroker({ control, authenticator, log, metrics, tracer });
  const challenge = challenger(control, authenticator);
  const endpoint = brokers ? mcpEndpoint({ broker, settings, log, challenge }) : undefined;
  const workspace =
    from && ("dir" in from ? directoryWorkspace(from.dir) : repositoryWorkspace(control, from));
  let controller: RunningController | undefined;
  let draining = false;
  const phase = (): "starting" | "serving" | "draining" => {
    if (draining) return "draining";
    return !isController || controller?.isReady() ? "serving" : "starting";
  };

  const app = new Hono<NodeEnv>();
  const measure = createGauges(control, metrics, log, isController, broker.canRecord);
  app.route("/", protectedResourceRoutes(control, authenticator));
  app.route("/", jwksRoutes(control));
  if (endpoint) app.route("/", endpoint.routes);
  app.route("/", apiRoutes({ control: { ...control, workspace }, authenticator, broker, log }, isController));
  if (isController) app.route("/", webhookRoutes(db, settings.webhookSecret));
  app.route("/", healthRoutes({ canRecord: broker.canRecord, metrics, phase, measure }));
  app.notFound((c) =>
    c.json({ error: brokers ? "Not found. The MCP endpoint is /mcp." : "Not found." }, 404),
  );
  app.onError((error, c) => {
    log.error({ error, path: c.req.path }, "A request failed.");
    return isStoreOutage(error)
      ? c.json({ error: "store_unavailable" }, 503)
      : c.json({ error: "internal" }, 500);
  });

  // The state is loaded now, so that the first call does not wait for it. The port is bound before the
  // controller starts, so that a server which cannot listen applies nothing.
  await control.states.current();
  const listener = await startListener(app, address);
  async function stop(): Promise<void> {
    draining = true;
    endpoint?.closeStreams();
    // Closing the forge ends the requests that a loop may be waiting for.
    await Promise.all([broker.drain(), controller?.stop(), control.forge?.close()]);
    await listener.close();
    await Promise.all([workspace?.close(), tracer?.close()]);
  }
  controller = await startController?.().catch(async (error) => {
    await stop();
    throw error;
  });
  return { url: listener.url, stop };
}
