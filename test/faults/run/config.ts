// What is in git. Each call's `key` is unique and ruled, so that its receipt and the upstream's log both name it.
import { connector, grant, project, review, sink, toFiles } from "../../support/manifests.ts";

export const CONNECTORS = ["tracker", "wiki"];
export const TOOLS = ["get_issue", "create_issue"];
export const PREFIXES = ["PAY", "OPS"];
export const BUDGETS = { implementer: 80, helper: 20, resident: 10_000_000 };
/** The bystanders' Connector. Its server answers every request, and no change of access touches it. */
export const STEADY = "steady";
/** The rate of the group `metered`. */
export const RATE = { target: "grant/metered", calls: 2, window: 1_000 };

/** The Grants of keys and of runs, for issues with these prefixes. */
export function grantsFor(prefixes) {
  const rules = { tools: TOOLS, arguments: { key: { glob: prefixes.map((prefix) => `${prefix}-*`) } } };
  return toFiles(
    ...CONNECTORS.flatMap((name) => [
      grant(`${name}-keys`, { review: name, ...rules }),
      grant(`${name}-runs`, { review: name, ...rules, to: { project: "checkout" } }),
    ]),
  );
}

function steadyServer(url) {
  const granted = (name, to, rest) =>
    grant(name, { review: STEADY, tools: TOOLS, arguments: { key: { glob: ["PAY-*"] } }, to, ...rest });
  return [
    connector(STEADY, { url, discovery: { maxAge: "5s" }, limits: { callTime: "1m" } }),
    review(STEADY, { url }),
    granted("steady-keys", { groups: ["payments"] }),
    granted("steady-runs", { project: "checkout" }),
    granted("metered", { groups: ["metered"] }, { rate: `${RATE.calls}/second` }),
    granted("listeners", { groups: ["listeners"] }, { tools: ["list_comments"] }),
  ];
}

/** Each has a secret URL, which is the secret of its own name, and they share a token and a signing key. */
function sinksAt(receivers) {
  return Object.entries(receivers).map(([name, { origin }]) =>
    sink(name, {
      urlSecret: { env: name.toUpperCase() },
      origin,
      auth: { type: "bearer", secret: { env: "SINK_TOKEN" } },
      signWith: { env: "SINK_KEY" },
    }),
  );
}

export function firstCommit(upstream, steady, receivers) {
  const roleWith = (calls) => ({
    capabilities: ["external_mcp"],
    startedBy: { groups: ["payments"] },
    budget: { calls },
    onUnresolved: "block-writes",
  });
  const roles = Object.fromEntries(Object.entries(BUDGETS).map(([name, calls]) => [name, roleWith(calls)]));
  const servers = CONNECTORS.flatMap((name) => [
    connector(name, {
      url: `${upstream}/${name}`,
      auth: { type: "bearer", secret: { env: "TRACKER" } },
      discovery: { maxAge: "5s" },
      limits: { silenceTime: "2s", callTime: "3s", discoveryTime: "3s" },
    }),
    review(name, { url: `${upstream}/${name}` }),
  ]);
  return {
    ...toFiles(...servers, ...steadyServer(`${steady}/${STEADY}`), project("checkout", { roles })),
    ...toFiles(...sinksAt(receivers)),
    ...grantsFor(PREFIXES),
  };
}
