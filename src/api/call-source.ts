import type { HttpBindings } from "@hono/node-server";
import type { CallSource } from "../broker/types.ts";
import { ownClientName } from "../io/files/packaged.ts";
import { clientAddress, parseTrustedProxies } from "../io/http/client-address.ts";
import type { Settings } from "../io/settings.ts";
import { readTraceContext } from "../io/traces/context.ts";

/** For the calls that the server makes at somebody's request. The address and the trace are that request's. */
export function callSourceReader(
  part: "playground" | "chat",
  settings: Settings,
): (http: HttpBindings) => CallSource {
  const trustedProxies = parseTrustedProxies(settings);
  return ({ incoming }) => ({
    client: ownClientName(part),
    address: clientAddress(incoming, trustedProxies),
    trace: readTraceContext(incoming.headers),
  });
}
