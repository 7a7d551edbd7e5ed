// Classifies IP addresses for the network guard, including IPv6 addresses that lead to an IPv4 one.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type IpAddress = ipaddr.IPv4 | ipaddr.IPv6;
export type Cidr = [IpAddress, number];

const networks = (...cidrs: string[]): Cidr[] => cidrs.map((cidr) => ipaddr.parseCIDR(cidr));

/** Link-local addresses, and the metadata services that clouds put elsewhere. */
const FORBIDDEN = networks(
  "169.254.0.0/16",
  "fe80::/10",
  "100.100.100.200/32",
  "168.63.129.16/32",
  "192.0.0.192/32",
  "fd00:ec2::/32",
  "fd20:ce::254/128",
  "fd00:c1::a9fe:a9fe/128",
);
/** The IPv4-mapped and well-known NAT64 prefixes. An address in them is an IPv4 address written as IPv6. */
const IPV4_ALIASES = networks("::ffff:0:0/96", "64:ff9b::/96");
const GLOBAL_IPV6 = networks("2000::/3");

/**
 * IPv6 ranges that tunnel or translate to IPv4. `offsets` are the bytes that hold the IPv4 address, and each
 * is XORed with `mask`.
 */
const IPV4_EMBEDDINGS = [
  { within: networks("::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48"), offsets: [12, 13, 14, 15], mask: 0 },
  // Local NAT64 may also use a /48, /56 or /64 prefix (RFC 6052).
  { within: networks("64:ff9b:1::/48"), offsets: [6, 7, 9, 10], mask: 0 },
  { within: networks("64:ff9b:1::/48"), offsets: [7, 9, 10, 11], mask: 0 },
  { within: networks("64:ff9b:1::/48"), offsets: [9, 10, 11, 12], mask: 0 },
  // 6to4, then Teredo's server and its client.
  { within: networks("2002::/16"), offsets: [2, 3, 4, 5], mask: 0 },
  { within: networks("2001::/32"), offsets: [4, 5, 6, 7], mask: 0 },
  { within: networks("2001::/32"), offsets: [12, 13, 14, 15], mask: 0xff },
];

export function isWithin(address: IpAddress, among: readonly Cidr[]): boolean {
  return among.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));
}

/** `text` must be something that `isIP` accepts. An address in `IPV4_ALIASES` is returned as IPv4. */
export function parseIpAddress(text: string): IpAddress {
  if (!text.includes(":")) return ipaddr.IPv4.parse(text);
  // ipaddr.js would read `::1.2.3.4` as `::ffff:1.2.3.4`, so let URL rewrite it in hex first. URL accepts no
  // zone (`%eth0`), so that is cut off.
  const { hostname } = new URL(`http://[${text.split("%")[0]}]`);
  const address = ipaddr.IPv6.parse(hostname.slice(1, -1));
  return isWithin(address, IPV4_ALIASES) ? new ipaddr.IPv4(address.toByteArray().slice(12)) : address;
}

/** Reads `ADDRESS/BITS`, or one address. Returns undefined for anything else. */
export function parseCidr(text: string): Cidr | undefined {
  const [, address = "", bits] = /^([0-9A-Fa-f.:]+)(?:\/([0-9]{1,3}))?$/.exec(text) ?? [];
  if (!isIP(address)) return undefined;
  const base = parseIpAddress(address);
  const totalBits = isIP(address) === 4 ? 32 : 128;
  // Count the host bits, not the prefix: `parseIpAddress` may have turned an IPv6 alias into an IPv4 address,
  // which has a shorter prefix for the same network.
  const hostBits = totalBits - Number(bits ?? totalBits);
  const prefix = base.toByteArray().length * 8 - hostBits;
  return hostBits < 0 || prefix < 0 ? undefined : [base, prefix];
}

function embeddedIpv4Addresses(address: IpAddress): IpAddress[] {
  const bytes = address.toByteArray();
  const forms = IPV4_EMBEDDINGS.filter(({ within }) => isWithin(address, within));
  const isIsatap = bytes[9] === 0 && bytes[10] === 0x5e && bytes[11] === 0xfe;
  if (isIsatap) forms.push({ within: [], offsets: [12, 13, 14, 15], mask: 0 });
  return forms.map(
    ({ offsets, mask }) => new ipaddr.IPv4(offsets.map((index) => (bytes[index] ?? 0) ^ mask)),
  );
}

function isPublic(address: IpAddress): boolean {
  return address.range() === "unicast" && (address.kind() === "ipv4" || isWithin(address, GLOBAL_IPV6));
}

/**
 * An operator may allow a `private` address, but never a `forbidden` one. An IPv6 address gets the worst
 * class among itself and the IPv4 addresses that are embedded in it.
 */
export function classifyAddress(address: IpAddress): "public" | "private" | "forbidden" {
  const reached = [address, ...embeddedIpv4Addresses(address)];
  if (reached.some((one) => isWithin(one, FORBIDDEN))) return "forbidden";
  return reached.every(isPublic) ? "public" : "private";
}
