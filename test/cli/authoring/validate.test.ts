import { expect, test } from "vitest";
import { connector, grant, review, toFiles } from "../../support/manifests.ts";
import { workspace } from "./workspace.ts";

test("a valid directory is counted, with no secret or database in reach", async () => {
  const withSecret = connector("tracker", { auth: { type: "bearer", secret: { env: "UNSET" } } });
  const space = workspace(toFiles(withSecret, review(), grant()), { TOOLGRANT_DATABASE_URL: "not a URL" });

  expect((await space.succeeds("validate --json")).json).toEqual({
    valid: true,
    objects: 3,
    diagnostics: [],
  });
  expect(await space.succeeds("validate")).toMatchObject({
    stdout: "Valid: 3 objects.\n",
    stderr: "Next: toolgrant plan\n",
  });
});

test("every error comes in one run, each with its place", async () => {
  const typo = grant("typo", { tools: ["get_isue"] });
  const space = workspace(toFiles(connector(), review(), typo, grant("late", { expires: "soon" })));

  const { code, stdout } = await space.run("validate");

  expect(code).toBe(1);
  expect(stdout.trimEnd().split("\n")).toEqual([
    expect.stringMatching(/^grants\/late.yaml:12:12 {2}error {2}spec.expires /),
    'grants/typo.yaml:8:7  error  Review "tracker" has no tool "get_isue". Did you mean "get_issue"?',
    "Invalid: 2 errors.",
  ]);
});

test("an expired Grant is a warning", async () => {
  const grants = [grant("old", { expires: "2020-01-01" }), grant("new", { expires: "2999-01-01" })];
  const { json } = await workspace(toFiles(connector(), review(), ...grants)).succeeds("validate --json");

  expect(json.valid).toBe(true);
  expect(json.diagnostics).toMatchObject([
    { severity: "warning", code: "grant_expired", file: "grants/old.yaml", line: 12 },
  ]);
});

test("annotations are escaped, and name files from the working directory", async () => {
  const files = toFiles(connector(), review(), grant("odd", { tools: ["100%\n::stop-commands::x"] }));
  const space = workspace({
    "access/a.yaml": `${files["connectors/tracker.yaml"]}---\n${files["reviews/tracker.yaml"]}`,
    "access/a,b:c%.yaml": files["grants/odd.yaml"],
  });

  const { code, stdout } = await space.run("-C access validate --format github");

  expect(code).toBe(1);
  expect(stdout.trimEnd().split("\n")).toEqual([
    expect.stringMatching(
      /^::error file=access\/a%2Cb%3Ac%25.yaml,line=8,col=7,title=unknown_tool::.*"100%25\\u\{a\}::/,
    ),
    "Invalid: 1 error.",
  ]);
});

test("a directory that is not there is an error, never an empty configuration", async () => {
  const { code, json } = await workspace().run("-C missing validate --json");

  expect([code, json.error.code]).toEqual([1, "source_unreadable"]);
});
