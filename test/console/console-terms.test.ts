import { expect, test } from "vitest";
import { inConsoleTerms } from "../../src/console/components/console-terms.ts";

test.each([
  ["Run `toolgrant resume` first.", "Use “Resume” on the Overview page first."],
  [
    "No key has that id. `toolgrant key list` shows the ids.",
    "No key has that id. The Keys page shows the ids.",
  ],
  [
    'Read the change, then run "toolgrant review wiki --update-grants".',
    "Read the change, then use “Refresh tools” or “Grant tools” on the Connector's page.",
  ],
  [
    "1 call may or may not have taken effect: `toolgrant calls list --outcome unresolved`.",
    "1 call may or may not have taken effect: see the Unresolved page.",
  ],
  ["It must be a time such as 2027-03-31T17:00:00Z.", "It must be a time such as 2027-03-31T17:00:00Z."],
  ["Run `toolgrant migrate`.", "Run `toolgrant migrate` (on the command line)."],
  [
    "Set TOOLGRANT_ALLOW_HTTP=true where toolgrant runs.",
    "Set TOOLGRANT_ALLOW_HTTP=true where toolgrant runs.",
  ],
])("%s", (message, shown) => {
  expect(inConsoleTerms(message)).toBe(shown);
});
