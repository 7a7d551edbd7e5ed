// Only the pure check: nothing here is resolved or dialled.
import fc from "fast-check";
import { expect, test } from "vitest";
import { allowedAddresses, parseNetworkRules } from "../../../src/io/http/rules.ts";

const EVERYTHING = ["0.0.0.0/0", "::/0"];

function check(addresses, allowNetworks = [], { host = "mcp.example", protocol = "https:", allowHttp } = {}) {
  return allowedAddresses(parseNetworkRules({ allowNetworks, allowHttp }), { protocol, host, addresses });
}

test.each(["8.8.8.8", "172.32.0.1", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"])(
  "%s is public",
  (address) => expect(check([address])).toEqual([address]),
);

test.each([
  ...["0.0.0.0", "127.0.0.1", "10.1.2.3", "172.31.255.255", "192.168.0.1", "100.64.0.1", "198.18.0.1"],
  ...["224.0.0.1", "255.255.255.255", "::", "::1", "fd12::1", "fec0::1", "ff02::1", "2001:db8::1", "4000::1"],
  ...[
    "::ffff:10.0.0.1",
    "::ffff:7f00:1",
    "::8.8.8.8",
    "::ffff:0:a00:1",
    "64:ff9b::a00:1",
    "64:ff9b:1::808:808",
  ],
  ...["2002:a00:1::1", "2002:808:808::1", "2001:0:808:808::1", "2606:4700::5efe:a00:1"],
])("%s is refused until the operator sets what the refusal says", (address) => {
  const refusal = check([address], ["192.0.2.0/24"]);
  const [, value] = /TOOLGRANT_ALLOW_NETWORKS=(\S+)/.exec(refusal.hint);

  expect(refusal.code).toBe("network_refused");
  expect(value).toMatch(/^192\.0\.2\.0\/24,mcp\.example=[0-9a-f.:]+\/(32|128)$/);
  expect(check([address], value.split(","))).toEqual([address]);
});

test.each([
  ...["169.254.169.254", "169.254.0.1", "100.100.100.200", "168.63.129.16", "192.0.0.192", "fe80::1"],
  ...["fe80::1%eth0", "fd00:ec2::254", "fd20:ce::254", "::ffff:169.254.169.254", "::169.254.169.254"],
  ...["::ffff:0:a9fe:a9fe", "64:ff9b::a9fe:a9fe", "64:ff9b:1::a9fe:a9fe", "64:ff9b:1:a9fe:a9:fe00::"],
  ...["2002:a9fe:a9fe::1", "2001:0:808:808::5601:5601", "2606:4700::5efe:a9fe:a9fe"],
])("%s stays blocked whatever is allowed", (address) => {
  const refusal = check([address], [...EVERYTHING, `mcp.example=${address.split("%")[0]}`]);
  expect(refusal.message).toContain("link-local or cloud metadata");
  expect(refusal.hint).not.toContain("TOOLGRANT_");
});

test("an IPv6 alias of an IPv4 address gets that address's verdict", () => {
  const isAllowed = (address) => Array.isArray(check([address], ["10.0.0.0/9"]));
  const property = fc.property(fc.ipV4(), fc.constantFrom("::ffff:", "64:ff9b::"), (address, prefix) => {
    expect(isAllowed(prefix + address)).toBe(isAllowed(address));
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});

test("of a name's addresses, only the allowed ones are dialled", () => {
  expect(check(["10.0.0.1", "8.8.8.8", "169.254.169.254"])).toEqual(["8.8.8.8"]);
  expect(check(["::1", "127.0.0.1"], ["127.0.0.1"])).toEqual(["127.0.0.1"]);
});

test("an entry with a host allows its network to that host only, however the name is written", () => {
  const allowed = ["MCP.Example.=10.0.0.0/24", "bücher.example=::ffff:10.0.1.0/120"];
  expect(check(["10.0.0.9"], allowed)).toEqual(["10.0.0.9"]);
  expect(check(["10.0.1.9"], allowed, { host: "xn--bcher-kva.example" })).toEqual(["10.0.1.9"]);
  expect(check(["10.0.1.9"], allowed).code).toBe("network_refused");
  expect(check(["10.0.0.9"], allowed, { host: "other.mcp.example" }).code).toBe("network_refused");
});

test("plain HTTP needs its own setting, and one refusal names both settings", () => {
  const plain = { protocol: "http:" };
  expect(check(["8.8.8.8"], EVERYTHING, plain).hint).toContain("set TOOLGRANT_ALLOW_HTTP=true where");
  expect(check(["8.8.8.8"], [], { ...plain, allowHttp: true })).toEqual(["8.8.8.8"]);
  expect(check(["10.0.0.1"], [], { ...plain, allowHttp: true }).code).toBe("network_refused");
  expect(check(["127.0.0.1"], [], { ...plain, host: "127.0.0.1" })).toMatchObject({
    message: "127.0.0.1 is not a public address, and the URL is not HTTPS.",
    hint: expect.stringContaining("TOOLGRANT_ALLOW_NETWORKS=127.0.0.1/32 and TOOLGRANT_ALLOW_HTTP=true"),
  });
});

test.each([
  ...[
    "localhost",
    "*",
    "10.0.0.0/33",
    "10.0.0.0/",
    "10/8",
    "010.0.0.1",
    "::/129",
    "::ffff:0:0/8",
    "=10.0.0.1",
  ],
  ...["a=", "*.example=10.0.0.0/8", "a.example:443=10.0.0.1", "https://a.example=10.0.0.1", "a=b=10.0.0.1"],
])("the entry %s is an invalid setting", (entry) => {
  expect(() => parseNetworkRules({ allowNetworks: ["10.0.0.0/8", entry], allowHttp: false })).toThrow(
    expect.objectContaining({ code: "invalid_setting", message: expect.stringContaining(`"${entry}"`) }),
  );
});
