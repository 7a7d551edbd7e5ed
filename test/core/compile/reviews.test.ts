import { expect, test } from "vitest";
import { compile } from "../../../src/core/compile/compile.ts";
import { compileFiles, PROFILE } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS, toFiles } from "../../support/manifests.ts";

const diagnosticsOf = (...manifests) => compileFiles(toFiles(...manifests)).diagnostics;
const withTools = (tools) => review("tracker", { tools });
const definition = TRACKER_TOOLS.get_issue;

test("a new URL needs a new review", () => {
  expect(
    diagnosticsOf(connector("tracker", { url: "https://other.example/mcp" }), review(), grant()),
  ).toMatchObject([{ severity: "error", code: "review_url_differs", file: "reviews/tracker.yaml" }]);
});

test("a second Review of one Connector is one error, though all its names collide", () => {
  expect(diagnosticsOf(connector(), review(), review("writes", { connector: "tracker" }))).toMatchObject([
    {
      code: "second_review",
      file: "reviews/writes.yaml",
      message: expect.stringContaining("reviews/tracker.yaml:1"),
    },
  ]);
});

test("a hand-edited definition is an error, and no rule is checked against it", () => {
  const { get_issue } = reviewed({ get_issue: definition });
  const edited = withTools({
    get_issue: { ...get_issue, definition: { inputSchema: { type: "object", properties: { id: {} } } } },
  });
  expect(
    diagnosticsOf(connector(), edited, grant("reads", { arguments: { key: { equals: "A" } } })),
  ).toMatchObject([{ code: "definition_edited" }]);
});

test("one tool cannot borrow another's digest by naming it in its definition", () => {
  const { get_issue } = reviewed({ get_issue: definition });
  const borrowed = withTools({
    delete_all: { ...get_issue, definition: { name: "get_issue", ...definition } },
  });
  expect(diagnosticsOf(connector(), borrowed)).toMatchObject([
    { severity: "error", file: "reviews/tracker.yaml" },
  ]);
});

test("a tool that cannot be reviewed is an error, even with the right digest", () => {
  const inputSchema = { type: "object", properties: { a: { $ref: "https://schemas.example/a.json" } } };
  expect(diagnosticsOf(connector(), withTools(reviewed({ remote: { inputSchema } })))).toMatchObject([
    { code: "tool_not_reviewable", message: expect.stringContaining('"remote"') },
  ]);
});

test("an unchanged Review is checked again when its Connector's limits change", () => {
  const { files, valid } = compileFiles(toFiles(connector(), withTools(reviewed({ get_issue: definition }))));
  const [stricter] = compileFiles(toFiles(connector("tracker", { limits: { schemaBytes: 10 } }))).files;
  expect(valid).toBe(true);
  expect(compile([stricter, files[1]], PROFILE).diagnostics).toMatchObject([{ code: "tool_not_reviewable" }]);
});

test("names that collide or are too long are errors, which `as` fixes", () => {
  const tools = reviewed({
    "a.b": definition,
    a_b: definition,
    ["x".repeat(55)]: definition,
    ["y".repeat(56)]: definition,
  });
  expect(diagnosticsOf(connector(), withTools(tools))).toMatchObject([
    { code: "exposed_name_collision", message: expect.stringMatching(/"tracker__a_b".*"as"/) },
    { code: "exposed_name_too_long", message: expect.stringMatching(/yyy.*"as"/) },
  ]);
  tools.a_b.as = "ab";
  tools["y".repeat(56)].as = "y";
  expect(diagnosticsOf(connector(), withTools(tools))).toEqual([]);
});

test("an `as` name cannot collide with a tool of another Connector", () => {
  const wiki = review("wiki", { tools: reviewed({ page: definition }, { as: "tracker__get_issue" }) });
  expect(diagnosticsOf(connector(), review(), connector("wiki"), wiki)).toMatchObject([
    { code: "exposed_name_collision" },
  ]);
});

test("a rotation in progress is only a warning", () => {
  const auth = { type: "bearer", secret: { env: "TRACKER" }, revision: "2" };
  expect(compileFiles(toFiles(connector("tracker", { auth }), review()))).toMatchObject({
    valid: true,
    diagnostics: [{ severity: "warning", code: "rotation_unfinished" }],
  });
});
