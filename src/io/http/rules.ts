// Which addresses the network guard may connect to, by TOOLGRANT_ALLOW_NETWORKS and TOOLGRANT_ALLOW_HTTP.
import type { LookupAddress } from "node:dns";
import { isIP } from "node:net";
import { domainToASCII } from "node:url";
import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import type { Settings } from "../settings.ts";
import { type Cidr, classifyAddress, isWithin, parseCidr, parseIpAddress } from "./ip-address.ts";

export type NetworkSettings = Pick<Settings, "allowNetworks" | "allowHttp" | "egressProxy">;

export interface NetworkRules extends Omit<NetworkSettings, "egressProxy"> {
  allowed: { host: string | undefined; network: Cidr }[];
}

export interface DialTarget {
  protocol: string;
  /** As in the URL, without brackets. */
  host: string;
  /** What the host resolved to. If this is empty, only the protocol is checked. */
  addresses: string[];
}

export type HostResolver = (host: string) => Promise<LookupAddress[]>;

const ALLOW_ENTRY = /^(?:(?<host>[^=]+)=)?(?<cidr>.+)$/;

export function normalizeHost(host: string): string {
  return domainToASCII(host).replace(/\.$/, "");
}

function parseEntry(entry: string): NetworkRules["allowed"][number] | undefined {
  const { host, cidr = "" } = ALLOW_ENTRY.exec(entry)?.groups ?? {};
  if (host !== undefined && !/^[a-z0-9_.-]+$/.test(normalizeHost(host))) return undefined;
  const network = parseCidr(cidr);
  return network && { host: host && normalizeHost(host), network };
}

export function parseNetworkRules({ allowNetworks, allowHttp }: NetworkSettings): NetworkRules {
  const allowed = allowNetworks.map((entry) => {
    const parsed = parseEntry(entry);
    if (parsed) return parsed;
    throw new Fault(
      "invalid_setting",
      `TOOLGRANT_ALLOW_NETWORKS has the entry ${quoted(entry)}.`,
      "Write each entry as CIDR or host=CIDR, such as 10.0.0.0/8 or mcp.corp.example=10.1.2.3/32.",
    );
  });
  return { allowNetworks, allowHttp, allowed };
}

/** For a hint: TOOLGRANT_ALLOW_NETWORKS as it is now, plus entries for exactly these addresses. */
function settingToAllow(rules: NetworkRules, host: string, addresses: string[]): string {
  const entries = addresses
    .map(parseIpAddress)
    .map((address) => `${isIP(host) ? "" : `${host}=`}${address}/${address.toByteArray().length * 8}`);
  return `TOOLGRANT_ALLOW_NETWORKS=${[...new Set([...rules.allowNetworks, ...entries])].join(",")}`;
}

/**
 * Returns the addresses that may be connected to. If the request is not allowed, returns the Fault
 * `network_refused`, whose hint names every setting that is needed to allow it.
 */
export function allowedAddresses(
  rules: NetworkRules,
  { protocol, host, addresses }: DialTarget,
): string[] | Fault {
  const subject = (shown: string[]): string => (isIP(host) ? host : `${host} (${shown.join(", ")})`);
  const candidates = addresses.filter((address) => classifyAddress(parseIpAddress(address)) !== "forbidden");
  if (addresses.length > 0 && candidates.length === 0) {
    const message = `${subject(addresses)} is a link-local or cloud metadata address.`;
    return new Fault(
      "network_refused",
      message,
      "No setting allows these. Check the URL and its DNS record.",
    );
  }

  const key = normalizeHost(host);
  const allowedNetworks = rules.allowed.filter((one) => (one.host ?? key) === key).map((one) => one.network);
  const allowed = candidates.filter((text) => {
    const address = parseIpAddress(text);
    return classifyAddress(address) === "public" || isWithin(address, allowedNetworks);
  });
  const reasons: string[] = [];
  const settings: string[] = [];
  if (addresses.length > 0 && allowed.length === 0) {
    reasons.push(`${subject(candidates)} is not a public address`);
    settings.push(settingToAllow(rules, host, candidates));
  }
  if (protocol !== "https:" && !rules.allowHttp) {
    reasons.push(reasons.length > 0 ? "the URL is not HTTPS" : `The URL of ${host} is not HTTPS`);
    settings.push("TOOLGRANT_ALLOW_HTTP=true");
  }
  if (reasons.length === 0) return allowed;
  const hint = `If you trust this server, set ${settings.join(" and ")} where toolgrant runs.`;
  return new Fault("network_refused", `${reasons.join(", and ")}.`, hint);
}
