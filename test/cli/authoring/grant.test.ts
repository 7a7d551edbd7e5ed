import { expect, test } from "vitest";
import { reviewDigest } from "../../../src/core/catalog/digests.ts";
import { digestOf } from "../../../src/core/digest.ts";
import { normalise } from "../../../src/core/manifest/normalise.ts";
import { connector, grant, issuer, policyTest, project, review, toFiles } from "../../support/manifests.ts";
import { workspace } from "./workspace.ts";

const FILE = "grants/reads.yaml";
const PIN = reviewDigest(normalise(review()));
const reviewed = (...more) => workspace(toFiles(connector(), review(), ...more));

const WRITTEN = `apiVersion: toolgrant/v1
kind: Grant
metadata: { name: reads }   # asked for by payments
spec:
  review: tracker
  tools:
  - get_issue   # the main one
  - { name: list_comments, arguments: { limit: { max: 50 } } }
  arguments:
    key: { glob: ["PAY-*"] }
  to: { groups: [payments], subjects: [ana] }
`;

test("a new Grant is pinned, and its rules take their types from the reviewed schema", async () => {
  const space = reviewed();

  const { stdout, stderr } = await space.succeeds(
    "grant reads --review tracker --tools get_issue,list_comments --groups payments --expires 2999-03-31 --glob key=PAY-* --glob key=007* --equals get_issue:key=007 --equals list_comments:limit=5 --rule",
    "list_comments:limit={optional: true}",
  );

  expect(space.spec(FILE)).toEqual({
    review: "tracker",
    reviewDigest: PIN,
    tools: [
      { name: "get_issue", arguments: { key: { equals: "007" } } },
      { name: "list_comments", arguments: { limit: { equals: 5, optional: true } } },
    ],
    arguments: { key: { glob: ["PAY-*", "007*"] } },
    to: { groups: ["payments"] },
    expires: "2999-03-31",
  });
  expect(stdout).toContain("list_comments   key matches 007* or PAY-*; limit, if given, is 5");
  expect(stderr).toBe("Next: toolgrant plan\n");
});

test("an update changes only what was given", async () => {
  const space = reviewed();
  space.write({ [FILE]: WRITTEN });

  await space.succeeds(
    "grant reads --groups payments,risk --expires 2999-01-01 --rule",
    "list_comments:limit={min: 1}",
  );

  const expected = WRITTEN.replace("[payments]", "[payments, risk]").replace("max: 50", "max: 50, min: 1");
  expect(space.read(FILE)).toBe(`${expected}  expires: "2999-01-01"\n`);
});

test("rules go only with their tool or by name, and it is said", async () => {
  const space = reviewed();
  space.write({ [FILE]: WRITTEN });

  const narrowed = await space.succeeds("grant reads --tools get_issue");

  expect(narrowed.stderr).toContain('"list_comments", and its rules on "limit" are gone');
  expect(space.read(FILE)).toBe(WRITTEN.replace(/.*list_comments.*\n/, ""));

  const opened = await space.succeeds("grant reads --drop-rule key --everyone");

  expect(opened.stdout).toContain("Granted to everyone:\n  get_issue   any arguments");
  expect(space.spec(FILE)).toEqual({ review: "tracker", tools: ["get_issue"], to: { everyone: true } });
});

test("a stale pin moves only when asked", async () => {
  const space = reviewed(grant("reads", { reviewDigest: digestOf("older") }));

  expect(await space.refuses("grant reads --groups risk")).toContain(
    "has changed since this Grant pinned it",
  );
  expect((await space.succeeds("grant reads --pin --json")).json.spec.reviewDigest).toBe(PIN);
  await space.succeeds("grant reads --no-pin");
  expect(space.spec(FILE)).not.toHaveProperty("reviewDigest");
});

test("everything wrong is said at once, and nothing is written", async () => {
  const space = reviewed();

  const stderr = await space.refuses(
    "grant reads --review tracker --tools get_isue --everyone --groups a --expires soon --equals key --drop-rule x --rule",
    "key={glob: [*-prod]}",
    "--rule",
    "limit={equals: 9007199254740993.0}",
  );

  for (const words of [
    'Did you mean "get_issue"',
    "--everyone cannot",
    "--expires cannot be",
    "ARGUMENT=VALUE",
    'no rule on "x"',
    'for "key" is not',
    'for "limit" is not',
  ]) {
    expect(stderr).toContain(words);
  }
  expect(await space.refuses("grant ../up")).toMatch(/not a name.*\n.*--review.*\n.*--tools.*\n.*--groups/);
  expect(await space.refuses("grant a --review tracker --tools get_issue --everyone --glob kye=x")).toContain(
    'Did you mean "key"',
  );
});

test("a Grant that would fail a Test is not written", async () => {
  const deny = [{ connector: "tracker", tool: "create_issue" }];
  const space = reviewed(policyTest("no-writes", { caller: { subject: "ana" }, deny }));

  const stderr = await space.refuses("grant all --review tracker --tools create_issue --everyone");

  expect(stderr).toMatch(/tests\/no-writes.yaml:\d+: Test "no-writes" expects/);
});

test("a Grant to runs is written, and a later flag changes only its own field", async () => {
  const space = reviewed(project());
  const to = { project: "checkout", repository: "libs", roles: ["implementer"] };

  const { stdout } = await space.succeeds(
    "grant reads --review tracker --tools get_issue --project checkout --repository libs --roles implementer --approval-by corp:leads --rate 5/minute --equals key=${repository.name}",
  );
  expect(stdout).toContain(
    "runs of checkout/libs as implementer, each call is approved by corp:leads, at most 5/minute",
  );
  expect(await space.refuses("grant reads --repository web")).toContain('has no repository "web"');
  expect(await space.refuses("grant reads --everyone --stages test")).toContain("cannot go with --stages");

  await space.succeeds("grant reads --stages test --rate none");
  expect(space.spec(FILE)).toMatchObject({
    to: { ...to, stages: ["test"] },
    approval: { by: ["corp:leads"] },
  });
  await space.succeeds("grant reads --no-approval");
  expect(Object.keys(space.spec(FILE))).toEqual(["review", "reviewDigest", "tools", "arguments", "to"]);
});

test("a flag's value may use a claim, which an Issuer must list", async () => {
  const space = reviewed(issuer("corp", { claims: ["email"] }));
  const command = "grant reads --review tracker --tools get_issue --groups corp:dev --equals";

  expect((await space.run(command, "key=${claims.mail}")).stderr).toContain(
    'No Issuer lists the claim "mail"',
  );
  await space.succeeds(command, "key=${claims.email}");
  expect(space.spec(FILE).arguments).toEqual({ key: { equals: "${claims.email}" } });
});

test("access on request is written, changed field by field, and removed", async () => {
  const space = reviewed(grant("reads"));

  expect(await space.refuses("grant reads --on-request-by corp:finance")).toContain("needs both");
  expect(await space.refuses("grant reads --on-request-by a --on-request-for 91d")).toContain(
    "from 1s to 90d",
  );
  await space.succeeds("grant reads --on-request-by corp:finance --on-request-for 8h");
  await space.succeeds("grant reads --on-request-for 2h");
  expect(space.spec(FILE).onRequest).toEqual({ by: ["corp:finance"], for: "2h" });

  expect(await space.refuses("grant reads --no-on-request --on-request-for 1h")).toContain("cannot go with");
  await space.succeeds("grant reads --no-on-request");
  expect(space.spec(FILE)).not.toHaveProperty("onRequest");
});

test("a duration in --expires is written as a time", async () => {
  const space = reviewed(grant("reads"));
  const start = Date.now();

  await space.succeeds("grant reads --expires 8h");

  const { expires } = space.spec(FILE);
  expect(expires).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  expect(Date.parse(expires) - 8 * 3_600_000).toSatisfy((then) => then > start - 1000 && then <= Date.now());
  for (const text of ["0d", "999999999d", "2w", "1.5h", ""])
    expect(await space.refuses("grant reads --expires", text)).toContain("--expires");
});
