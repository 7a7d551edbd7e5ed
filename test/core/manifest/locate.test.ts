import { expect, test } from "vitest";
import { connectorYaml, parse } from "./parsing.ts";

const GRANT = `# The second document starts on line 7.
apiVersion: toolgrant/v1
kind: Grant
metadata: { name: a }
spec:
  review: tracker
  tools:
    - zebra
    - name: get_issue
      arguments:
        filter.state: { equals: open }
  to: { everyone: true }
`;

test.each([
  [[], 8, 1],
  [["spec", "review"], 12, 11],
  [["spec", "tools", 0], 14, 7],
  [["spec", "tools", "zebra"], 14, 7],
  [["spec", "tools", "get_issue", "arguments", "filter.state"], 17, 9],
  [["spec", "tools", "zebra", "arguments"], 14, 7],
  [["spec", "tools", "missing"], 13, 3],
  [["spec", "expires"], 11, 1],
])("%j is found where it, or its nearest ancestor, was written", (path, line, column) => {
  const text = `${connectorYaml()}---\n${GRANT}---\n${connectorYaml()}`;
  for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    expect(parse(saved).objects[1].locate(path)).toEqual({ file: "a.yaml", line, column });
  }
});
