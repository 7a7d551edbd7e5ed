import { grant } from "../support/manifests.ts";

export const SECRET = "the-fixture's-credential";

/** Later releases must answer these as the one that wrote the database did. They may add keys. */
export const QUESTIONS = ["calls list", "access", "history", "key list", "plan"];

const object = (kind, name, spec) => ({ apiVersion: "toolgrant/v1", kind, metadata: { name }, spec });

export const SINCE_RUNS = [
  object("Issuer", "corp", { url: "https://login.acme.example", audience: "toolgrant" }),
  object("Project", "checkout", {
    repositories: { api: { url: "https://github.com/acme/checkout-api" } },
    roles: {
      implementer: {
        capabilities: ["external_mcp"],
        startedBy: { groups: ["payments"] },
        budget: { calls: 9 },
      },
    },
  }),
  grant("runs", { to: { project: "checkout" }, rate: "60/minute" }),
  grant("approved", { tools: ["list_comments"], to: { project: "checkout" }, approval: { by: ["leads"] } }),
];
