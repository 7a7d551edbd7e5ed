// The IP address that a request came from, which behind a proxy only the proxy can tell.
import type { IncomingMessage } from "node:http";
import { isIP, type Socket } from "node:net";
import { memoize } from "../../core/collections.ts";
import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import type { Settings } from "../settings.ts";
import { type Cidr, type IpAddress, isWithin, parseCidr, parseIpAddress } from "./ip-address.ts";

const MAX_PROXIES = 16;
/** Some proxies add the port, as in `192.0.2.1:4711` or `[2001:db8::1]:4711`. */
const WITH_PORT = /^(?:\[(.+)\]|([0-9.]+))(?::[0-9]{1,5})?$/;

export function parseTrustedProxies({ trustedProxies }: Pick<Settings, "trustedProxies">): Cidr[] {
  return trustedProxies.map((entry) => {
    const network = parseCidr(entry);
    if (network) return network;
    throw new Fault(
      "invalid_setting",
      `TOOLGRANT_TRUSTED_PROXIES has the entry ${quoted(entry)}.`,
      "Write each entry as an IP address or as CIDR, such as 10.0.0.0/8.",
    );
  });
}

function readAddress(text: string): IpAddress | undefined {
  const [, ipv6, ipv4] = WITH_PORT.exec(text) ?? [];
  const bare = ipv6 ?? ipv4 ?? text;
  return isIP(bare) === 0 ? undefined : parseIpAddress(bare);
}

const peerOf = memoize((socket: Socket) => readAddress(socket.remoteAddress ?? ""));

/**
 * Each proxy adds its own peer to the end of `X-Forwarded-For`, and the caller may have written all before that. So an entry
 * counts only if the address after it is trusted. If it is not an address, the answer is the proxy that wrote it.
 */
export function clientAddress(
  { socket, headers }: IncomingMessage,
  trusted: readonly Cidr[],
): string | undefined {
  let address = peerOf(socket);
  if (address === undefined || !isWithin(address, trusted)) return address?.toString();
  // Node has joined repeated headers with commas, in their order.
  const entries = String(headers["x-forwarded-for"] ?? "").split(",");
  for (const entry of entries.slice(-MAX_PROXIES).reverse()) {
    const earlier = readAddress(entry.trim());
    if (earlier === undefined) break;
    address = earlier;
    if (!isWithin(address, trusted)) break;
  }
  return address.toString();
}
