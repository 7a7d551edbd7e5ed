import type { Hono } from "hono";
import { authorise, invoke } from "../../control/operations/invoke.ts";
import type { InputOf, OperationName } from "../../control/operations/list.ts";
import { Fault } from "../../core/fault.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { type ApiDeps, createApiRouter, type NodeEnv } from "../router.ts";
import { readInput } from "./input.ts";
import { describeApi } from "./openapi.ts";
import { API_BASE, REST_OPERATIONS, type RestOperation } from "./operations.ts";
import { problemResponse } from "./problem.ts";

const JSON_TYPE = { "content-type": "application/json" };
const HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };
const ROUTES_HINT = `${API_BASE}/openapi.json lists the routes.`;

const honoPattern = ({ path }: RestOperation): string => path.replace(/\{(\w+)\}/g, ":$1");

/** The operations as REST routes. A server that is not a controller serves only those marked `onBroker`. */
export function restRoutes({ control, log, identify }: ApiDeps, isController: boolean): Hono<NodeEnv> {
  const served = REST_OPERATIONS.filter(({ onBroker }) => isController || onBroker);
  const description = describeApi(served, control.settings.publicUrl);
  const routes = createApiRouter(log);
  routes.get(`${API_BASE}/openapi.json`, (c) => c.json(description));

  for (const operation of served) {
    routes.on(operation.method, honoPattern(operation), async (c) => {
      const actor = await identify(c);
      authorise(actor, operation);
      const input = (await readInput(operation, c, actor)) as InputOf<OperationName>;
      const output: object = await invoke(control, actor, operation.name, input);
      return new Response(stringifyJson(output), {
        status: operation.status ?? 200,
        headers: { ...HEADERS, ...JSON_TYPE },
      });
    });
  }
  for (const operation of REST_OPERATIONS) {
    const allow = served.flatMap(({ path, method }) => (path === operation.path ? method : [])).join(", ");
    const fault = allow
      ? new Fault("method_not_allowed", `This route takes ${allow}.`, ROUTES_HINT)
      : new Fault("not_found", "This server is only a broker.", "Send the request to a controller.");
    routes.all(honoPattern(operation), () => problemResponse(fault, log, allow ? { allow } : {}));
  }
  routes.all(`${API_BASE}/*`, () =>
    problemResponse(new Fault("not_found", "There is no such route.", ROUTES_HINT), log),
  );
  return routes;
}
