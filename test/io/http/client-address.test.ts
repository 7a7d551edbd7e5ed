import { expect, test } from "vitest";
import { clientAddress, parseTrustedProxies } from "../../../src/io/http/client-address.ts";

const trusted = parseTrustedProxies({ trustedProxies: ["10.0.0.0/8", "fd00::/8", "::ffff:192.0.2.1"] });

test.each([
  ["a peer that is not trusted", "203.0.113.9", "198.51.100.1", "203.0.113.9"],
  ["an IPv4 peer of a dual socket", "::ffff:203.0.113.9", undefined, "203.0.113.9"],
  ["a proxy that says nothing", "10.0.0.1", undefined, "10.0.0.1"],
  ["what the caller wrote in front", "::ffff:10.0.0.1", "10.9.9.9, 198.51.100.1, 203.0.113.9", "203.0.113.9"],
  ["several proxies", "fd00::1", "198.51.100.1,203.0.113.9,192.0.2.1 , ::ffff:10.0.0.2", "203.0.113.9"],
  ["only proxies", "10.0.0.1", "10.0.0.3, 10.0.0.2", "10.0.0.3"],
  ["ports", "10.0.0.1", "203.0.113.9:4711, [fd00::2]:80", "203.0.113.9"],
  ["IPv6 in brackets", "10.0.0.1", "[2001:DB8:0::1]", "2001:db8::1"],
  ["IPv6 with a zone", "10.0.0.1", "fe80::1%eth0", "fe80::1"],
  ["a word in place of an address", "10.0.0.1", "203.0.113.9, unknown, 10.0.0.2", "10.0.0.2"],
  ["an empty entry", "10.0.0.1", "203.0.113.9,", "10.0.0.1"],
  ["an address in octal", "10.0.0.1", "010.0.0.1", "10.0.0.1"],
  ["thousands of proxies", "10.0.0.1", `203.0.113.9${",10.0.0.2".repeat(20_000)}`, "10.0.0.2"],
  ["a socket that has closed", undefined, "203.0.113.9", undefined],
])("%s", (_name, remoteAddress, forwarded, expected) => {
  const request = { socket: { remoteAddress }, headers: { "x-forwarded-for": forwarded } };

  expect(clientAddress(request, trusted)).toBe(expected);
});
