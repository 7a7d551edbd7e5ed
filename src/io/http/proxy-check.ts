// The network rules behind an egress proxy. The proxy resolves the host and connects to it, so the rules can
// be applied only to the addresses that this process can find out for itself.
import { isIP } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { Fault } from "../../core/fault.ts";
import {
  allowedAddresses,
  type DialTarget,
  type HostResolver,
  type NetworkRules,
  normalizeHost,
} from "./rules.ts";

/** Behind a proxy, DNS for outside names often does not answer at all. */
const LOOKUP_TIMEOUT_MS = 2_000;
/** How long a host whose lookup timed out is not looked up again. */
const UNRESOLVED_TTL_MS = 60_000;

/**
 * Names of metadata services and of loopback. The proxy may resolve them even if this machine cannot, so each
 * is checked as the address beside it.
 */
const WELL_KNOWN_HOSTS: [RegExp, string][] = [
  [
    /^metadata(\.google\.internal|\.goog|\.tencentyun\.com)?$|^instance-data(\..*internal)?$/,
    "169.254.169.254",
  ],
  [/(^|\.)localhost$/, "127.0.0.1"],
];

/** The resolver returns an empty list for a name that only the proxy can resolve. */
function createBestEffortResolver(resolve: HostResolver): (host: string) => Promise<string[]> {
  const unresolved = new LRUCache<string, true>({ max: 10_000, ttl: UNRESOLVED_TTL_MS });
  return async (host) => {
    if (isIP(host)) return [host];
    const known = WELL_KNOWN_HOSTS.find(([name]) => name.test(normalizeHost(host)));
    if (known) return [known[1]];
    if (unresolved.has(host)) return [];
    const found = await Promise.race([
      resolve(host).catch(() => []),
      delay(LOOKUP_TIMEOUT_MS, null, { ref: false }),
    ]);
    if (found === null) unresolved.set(host, true);
    return (found ?? []).map(({ address }) => address);
  };
}

/** The proxy picks among a name's addresses, so every one of them must be allowed. */
function checkEveryAddress(rules: NetworkRules, target: DialTarget): Fault | undefined {
  const allowed = allowedAddresses(rules, target);
  if (allowed instanceof Fault) return allowed;
  const addresses = target.addresses.filter((address) => !allowed.includes(address));
  return addresses.length > 0 ? checkEveryAddress(rules, { ...target, addresses }) : undefined;
}

/**
 * The check resolves to the Fault `network_refused`, or to undefined if the proxy may be asked for this host.
 */
export function createProxyCheck(
  rules: NetworkRules,
  resolve: HostResolver,
): (protocol: string, host: string) => Promise<Fault | undefined> {
  const findAddresses = createBestEffortResolver(resolve);
  return async (protocol, host) =>
    checkEveryAddress(rules, { protocol, host, addresses: await findAddresses(host) });
}
