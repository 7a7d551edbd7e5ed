// Every text argument of a shipped template's tools is ruled, or is known not to choose what the server reaches.
import { describe, expect, test } from "vitest";
import { brokenRule } from "../../src/core/policy/argument-rules.ts";
import { withTemplateRules } from "../../src/core/policy/template-rules.ts";
import { PROFILE } from "../support/compiled.ts";
import { CATALOGS } from "./template-catalogs.ts";

/** What the server does with each argument that has no rule. Read its source before you add one. */
const UNRULED = {
  figma: { "documented as only logged": "clientLanguages clientFrameworks" },
  github: { "encoded into a query": "author", "parsed as a time": "since until" },
  grafana: {
    "encoded into a query or a body": "expr logql metric matches direction",
    "parsed as a time": "startTime endTime startRfc3339 endRfc3339",
    "used inside the server": "queryType format regex jsonPath variables",
  },
  "open-connector": {
    "looked up in the server's own catalog": "query service actionId",
    "handed to the action, which the provider gate has allowed": "input",
  },
  playwright: {
    "finds something in the page":
      "element target startElement startTarget endElement endTarget regex textGone filter",
    "typed into the page": "text key promptText fields values",
    "the key of a map": "isolatedContext",
  },
  sentry: { "encoded into a query": "query dataset fields sort environment period" },
};

const ESCAPES = [
  "../../other#",
  "..",
  "a/../../b",
  "%2e%2e%2fother",
  "..\\other",
  "a/..;/b",
  "\uff0e\uff0e/b",
];

function takesFreeText(schema) {
  if (schema.enum) return false;
  if (schema.anyOf) return schema.anyOf.some(takesFreeText);
  return schema.items
    ? takesFreeText(schema.items)
    : !["number", "integer", "boolean", "null"].includes(schema.type);
}

/** Whether the template's own rules refuse the value, whatever a Grant says. */
function refuses(name, tool, argument, value) {
  return withTemplateRules(PROFILE.templates.get(name).spec.tools[tool], [], false)
    .filter(({ path }) => path === argument)
    .some((rule) => brokenRule(rule, { [argument]: value }, { subject: "ana", groups: [] }));
}

describe.for([...PROFILE.templates])("the template %s", ([name, { spec }]) => {
  test.skipIf(!CATALOGS[name])(
    "lets no argument leave its place in a path, but those known to be in none",
    () => {
      const open = CATALOGS[name]
        .filter((tool) => spec.tools[tool.name])
        .flatMap(({ name: tool, inputSchema }) =>
          Object.entries(inputSchema.properties)
            // The origins that a browser may open are for each Grant to name.
            .filter(([argument]) => !(argument === "url" && spec.tools[tool].mustRule?.includes(argument)))
            .filter(([, schema]) => takesFreeText(schema))
            .filter(([argument]) => !ESCAPES.every((value) => refuses(name, tool, argument, value)))
            .map(([argument]) => argument),
        );

      expect(new Set(open)).toEqual(new Set(Object.values(UNRULED[name]).join(" ").split(" ")));
    },
  );
});

const LABELS = [
  ["job", "__name__", "service.name", "k8s-app"],
  ["a/b", "a?b", "a#", "a%2fb", "a b"],
];

test.for([
  ["grafana", "list_loki_label_values", "labelName", ...LABELS],
  ["grafana", "list_prometheus_label_values", "labelName", ...LABELS],
  [
    "sentry",
    "get_sentry_resource",
    "resourceType",
    ["issue", "event", "replay", "monitor"],
    ["trace", "span", "snapshot", "Trace"],
  ],
  [
    "sentry",
    "get_sentry_resource",
    "resourceId",
    ["CHECKOUT-1A", "4f2c9e", "slack:C01:17.5"],
    ["1/events", "1?project=-1"],
  ],
  [
    "figma",
    "get_metadata",
    "nodeId",
    ["", "0:1", "12-34", "I1:2;3:4;5:6", "I1-2;3-4", "T1-2;3-4;5-6;7-8;9-10;11-12"],
    ["1:2/x", "1:2&ids=3", "1:2#"],
  ],
])("%s's %s takes an ordinary %s, and no other", ([name, tool, argument, ordinary, others]) => {
  expect([...ordinary, ...others].filter((value) => refuses(name, tool, argument, value))).toEqual(others);
});
