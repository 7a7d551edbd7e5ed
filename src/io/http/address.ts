import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = [Address, number];

const networks = (...cidrs: string[]): Network[] => cidrs.map((cidr) => ipaddr.parseCIDR(cidr));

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
/** IPv4-mapped and well-known NAT64: other spellings of an IPv4 address. */
const ALIASES = networks("::ffff:0:0/96", "64:ff9b::/96");
const GLOBAL_IPV6 = networks("2000::/3");

/** IPv6 forms that tunnel or translate to IPv4, and which bytes hold that address. */
const CARRIERS = [
  { within: networks("::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48"), at: [12, 13, 14, 15], mask: 0 },
  // Local NAT64 may also use a /48, /56 or /64 prefix (RFC 6052).
  { within: networks("64:ff9b:1::/48"), at: [6, 7, 9, 10], mask: 0 },
  { within: networks("64:ff9b:1::/48"), at: [7, 9, 10, 11], mask: 0 },
  { within: networks("64:ff9b:1::/48"), at: [9, 10, 11, 12], mask: 0 },
  // 6to4, then Teredo's server and its client.
  { within: networks("2002::/16"), at: [2, 3, 4, 5], mask: 0 },
  { within: networks("2001::/32"), at: [4, 5, 6, 7], mask: 0 },
  { within: networks("2001::/32"), at: [12, 13, 14, 15], mask: 0xff },
];

export function isWithin(address: Address, among: readonly Network[]): boolean {
  return among.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));
}

/** Takes text that `isIP` accepts. An alias of an IPv4 address becomes that address. */
export function parseAddress(text: string): Address {
  if (!text.includes(":")) return ipaddr.IPv4.parse(text);
  // ipaddr.js would read `::1.2.3.4` as `::ffff:1.2.3.4`. A URL spells it in hex, and takes no zone.
  const { hostname } = new URL(`http://[${text.split("%")[0]}]`);
  const address = ipaddr.IPv6.parse(hostname.slice(1, -1));
  return isWithin(address, ALIASES) ? new ipaddr.IPv4(address.toByteArray().slice(12)) : address;
}

function carriedBy(address: Address): Address[] {
  const bytes = address.toByteArray();
  const forms = CARRIERS.filter(({ within }) => isWithin(address, within));
  const isIsatap = bytes[9] === 0 && bytes[10] === 0x5e && bytes[11] === 0xfe;
  if (isIsatap) forms.push({ within: [], at: [12, 13, 14, 15], mask: 0 });
  return forms.map(({ at, mask }) => new ipaddr.IPv4(at.map((index) => (bytes[index] ?? 0) ^ mask)));
}

function isPublic(address: Address): boolean {
  return address.range() === "unicast" && (address.kind() === "ipv4" || isWithin(address, GLOBAL_IPV6));
}

/** An operator may allow a `private` address, but never a `forbidden` one. */
export function classify(address: Address): "public" | "private" | "forbidden" {
  const reached = [address, ...carriedBy(address)];
  if (reached.some((one) => isWithin(one, FORBIDDEN))) return "forbidden";
  return reached.every(isPublic) ? "public" : "private";
}
