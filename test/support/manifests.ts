// Manifests as a person would write them. Each builder's second argument is merged into `spec`.
import { stringify } from "yaml";
import { digestOf } from "../../src/core/digest.ts";

export const TRACKER_URL = "https://mcp.tracker.example/mcp";

const object = (properties, required = []) => ({ type: "object", properties, required });

export const TRACKER_TOOLS = {
  get_issue: { description: "Fetch one issue.", inputSchema: object({ key: { type: "string" } }, ["key"]) },
  list_comments: {
    description: "List the comments of an issue.",
    inputSchema: object({ key: { type: "string" }, limit: { type: "integer" } }, ["key"]),
  },
  create_issue: {
    description: "Open an issue.",
    inputSchema: object({ key: { type: "string" }, title: { type: "string" } }, ["title"]),
  },
};

const manifest = (kind, name, spec) => ({ apiVersion: "toolgrant/v1", kind, metadata: { name }, spec });

export function connector(name = "tracker", spec = {}) {
  return manifest("Connector", name, { url: TRACKER_URL, enabled: true, ...spec });
}

/** The `tools` of a Review, from definitions by name. Tools named `create_*` write. */
export function reviewed(definitions, entry = {}) {
  return Object.fromEntries(
    Object.entries(definitions).map(([name, definition]) => [
      name,
      {
        effect: name.startsWith("create_") ? "write" : "read",
        digest: digestOf({ name, ...definition }),
        definition,
        ...entry,
      },
    ]),
  );
}

export function review(name = "tracker", spec = {}) {
  const tools = reviewed(TRACKER_TOOLS);
  return manifest("Review", name, {
    connector: name,
    url: TRACKER_URL,
    discovery: digestOf([]),
    tools,
    ...spec,
  });
}

export function grant(name = "reads", spec = {}) {
  return manifest("Grant", name, {
    review: "tracker",
    tools: ["get_issue"],
    to: { groups: ["payments"] },
    ...spec,
  });
}

/** The implementer may call tools, and the planner may not. */
export function project(name = "checkout", spec = {}) {
  return manifest("Project", name, {
    repositories: {
      api: { url: "https://github.com/acme/checkout-api" },
      libs: { url: "https://github.com/acme/lib-*" },
    },
    roles: { implementer: { capabilities: ["external_mcp"] }, planner: {} },
    ...spec,
  });
}

export function issuer(name = "corp", spec = {}) {
  return manifest("Issuer", name, { url: "https://login.acme.example", audience: "toolgrant", ...spec });
}

/** Its URL is https://siem.acme.example/ingest, unless `spec` has `urlSecret`. */
export function sink(name = "siem", spec = {}) {
  return manifest("Sink", name, {
    ...(!spec.urlSecret && { url: "https://siem.acme.example/ingest" }),
    ...spec,
  });
}

/** Over `teams/NAME/`. Each ceiling is merged into one for the tracker's `get_issue`, to the group NAME. */
export function boundary(name: string, ...ceilings) {
  return manifest("Boundary", name, {
    paths: [`teams/${name}/`],
    ceilings: ceilings.map((one) => ({
      review: "tracker",
      tools: ["get_issue"],
      to: { groups: [name] },
      ...one,
    })),
  });
}

export function policyTest(name, spec) {
  return manifest("Test", name, spec);
}

export function toYaml(...manifests) {
  return manifests.map((one) => stringify(one, { aliasDuplicateObjects: false })).join("---\n");
}

/** One file for each manifest, as `{ "grants/reads.yaml": text }`. */
export function toFiles(...manifests) {
  return Object.fromEntries(
    manifests.map((one) => [`${one.kind.toLowerCase()}s/${one.metadata.name}.yaml`, toYaml(one)]),
  );
}
