// Checks a server's certificate against the host, by libpq's rules. Node's own check refuses a certificate that
// has an IP address only as its common name or as a DNS name, which psql accepts.
import { isIP, SocketAddress } from "node:net";
import type { PeerCertificate } from "node:tls";

export const WRONG_HOST = "ERR_TLS_CERT_ALTNAME_INVALID";

/** A leading `*` stands for one label. */
function matchesName(pattern: string, host: string): boolean {
  return [host, host.replace(/^[^.]+\./, "*.")].some((one) => one.toLowerCase() === pattern.toLowerCase());
}

function canonicalAddress(address: string): string {
  return isIP(address) === 6 ? new SocketAddress({ address, family: "ipv6" }).address : address;
}

/** Returns an error if the certificate is not for this host. */
export function checkHostName(host: string, certificate: PeerCertificate): Error | undefined {
  // Node escapes any comma inside a name, so splitting is safe.
  const entries = certificate.subjectaltname?.split(", ") ?? [];
  const ofType = (type: string): string[] =>
    entries.filter((entry) => entry.startsWith(type)).map((entry) => entry.slice(type.length));
  const names = ofType("DNS:");
  const addresses = ofType("IP Address:").map(canonicalAddress);
  // The common name counts only if there is no alternative name of the host's own type.
  if ((isIP(host) ? addresses : names).length === 0)
    names.push(...[certificate.subject?.CN ?? []].flat().slice(0, 1));

  if (addresses.includes(canonicalAddress(host)) || names.some((name) => matchesName(name, host)))
    return undefined;
  const listed = [...names, ...addresses].slice(0, 5).join(", ") || "no host";
  return Object.assign(new Error(`its certificate is for ${listed}, not for ${host}`), { code: WRONG_HOST });
}
