import { expect, test } from "vitest";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { decide } from "../../../src/core/policy/decide.ts";
import { partialArguments } from "../../../src/core/policy/partial-arguments.ts";
import { compiled } from "../../support/compiled.ts";
import { grant } from "../../support/manifests.ts";
import { fronting } from "../../support/open-connector.ts";
import { ana, NOW, tracker } from "./world.ts";

function verdict(snapshot, connector, tool, known, names) {
  const question = { caller: ana, connector, tool, at: NOW };
  const decision = decide(snapshot, question, partialArguments(known, names));
  return decision.kind === "refused" ? decision.refusal.code : decision.verdict;
}

test.each([
  ["every ruled argument is known", { key: "PAY-1" }, ["key", "limit"], "allowed"],
  ["a known argument breaks a rule", { key: "HR-1" }, ["key", "limit"], "argument_not_allowed"],
  ["a ruled argument is unknown", { limit: 1 }, ["key", "limit"], "unknown"],
  ["not even the names are known", {}, undefined, "unknown"],
  ["an unknown argument is undeclared", { key: "PAY-1" }, ["key", "page"], "invalid_arguments"],
  ["a required argument was not passed", {}, ["limit"], "invalid_arguments"],
])("partial arguments where %s", (_, known, names, expected) => {
  const rules = { key: { glob: ["PAY-*"] } };
  const snapshot = tracker([grant("reads", { tools: ["list_comments"], arguments: rules })]);
  expect(verdict(snapshot, "tracker", "list_comments", known, names)).toBe(expected);
});

test("the provider is checked only if the argument that names it is known", () => {
  const snapshot = assumedSnapshot(compiled(...fronting({ providers: { hackernews: {} } })).policy);
  const executing = (known) => verdict(snapshot, "apps", "execute_action", known, ["actionId"]);

  expect(executing({ actionId: "hackernews.get_item" })).toBe("allowed");
  expect(executing({ actionId: "slack.post_message" })).toBe("provider_denied");
  expect(executing({})).toBe("unknown");
});
