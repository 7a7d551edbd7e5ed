import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRefreshProposer } from "../../../src/control/proposals/refresh-proposer.ts";
import { grant, TRACKER_TOOLS, toYaml } from "../../support/manifests.ts";
import { governing } from "../../support/world.ts";
import { following } from "../reconcile/following.ts";

const BRANCH = "toolgrant/main-env-prod/review-tracker";
const GRANTS = 'env/prod/"é" grants.yaml';

async function proposing() {
  const followed = await following({ path: "env/prod" });
  const { world, control, repository, source, pass } = followed;
  const tracker = await world.upstream({ tools: { "@team fixes #1": {} } });
  const grants = [
    grant("reads", { arguments: { key: { glob: ["PAY-*"] } } }),
    grant("both", { tools: ["get_issue", "list_comments"] }),
  ];
  repository.commit({
    "env/prod/tracker.yaml": toYaml(...governing(tracker)),
    [GRANTS]: `\ufeff# Owned by payments.\n${toYaml(...grants)}`.replaceAll("\n", "\r\n"),
    "env/prod/only.yaml": toYaml(grant("only", { tools: ["list_comments"] })),
  });
  const propose = createRefreshProposer(control, source);
  return {
    ...followed,
    tracker,
    /** Sync, discovery and proposals, once each. Gives the proposal's tip. */
    async round(proposer = propose) {
      await pass();
      await world.admin("drift", { discover: true });
      await proposer(new AbortController().signal);
      repository.git("fetch", "--prune", "origin");
      return repository.branches()[BRANCH];
    },
  };
}

test("one branch follows the upstream and the base, is left alone while current, and goes with the drift", async () => {
  const { control, source, repository, tracker, round } = await proposing();
  tracker.tools.unreviewed = {};
  expect(await round()).toBeUndefined();

  tracker.tools.get_issue.description = "Second.";
  const first = await round();
  expect(repository.git("show", first)).toMatch(/Changed: `get_issue`.*\+ +description: Second\./s);
  expect([await round(), await round(createRefreshProposer(control, source))]).toEqual([first, first]);

  tracker.tools.get_issue.description = "Third.";
  const base = repository.commit({ "README.md": "Access.\n" });
  const second = await round();
  expect(repository.git("rev-parse", `${second}^`)).toBe(base);
  expect(repository.git("show", second)).toContain("Third.");
  expect(repository.branches()).toEqual({ main: base, [BRANCH]: second });

  tracker.tools.get_issue.description = TRACKER_TOOLS.get_issue.description;
  expect(await round()).toBeUndefined();
});

test("a tool that is gone leaves its Grants, whose files keep their comments and line ends", async () => {
  const { world, repository, tracker, round } = await proposing();
  delete tracker.tools.list_comments;
  delete tracker.tools["@team fixes #1"];

  const tip = await round();

  expect(repository.git("log", "-1", "--format=%b", tip)).toContain("`list_comments`, `?team?fixes??1`");
  expect(repository.git("diff", "--numstat", "-z", `${tip}^`, tip).split("\0")).toEqual([
    `0\t1\t${GRANTS}`,
    "0\t11\tenv/prod/only.yaml",
    expect.stringContaining("env/prod/tracker.yaml"),
    "",
  ]);
  repository.git("switch", "--detach", tip);
  expect((await world.json("-C", join(repository.dir, "env/prod"), "validate")).objects).toBe(4);
});

test("a proposal that cannot be valid is still pushed, and says so", async () => {
  const { repository, tracker, round } = await proposing();
  tracker.tools.get_issue.inputSchema = { type: "object", properties: { id: { type: "string" } } };

  expect(repository.git("log", "-1", "--format=%b", await round())).toContain("validate` finds 1 error");
});

test("a branch that a person has committed to is neither replaced nor removed", async () => {
  const { repository, tracker, round, status } = await proposing();
  tracker.tools.get_issue.description = "Second.";
  await round();
  repository.git("switch", BRANCH);
  repository.git("commit", "--amend", "--no-edit");
  const amended = repository.push();

  tracker.tools.get_issue.description = "Third.";
  expect(await round()).toBe(amended);
  expect((await status()).warnings.join()).toContain("no longer kept current");
  tracker.tools.get_issue.description = TRACKER_TOOLS.get_issue.description;
  expect(await round()).toBe(amended);
});

test("a push that is refused shows in status, and is tried again", async () => {
  const { repository, tracker, round, status } = await proposing();
  const hook = join(repository.url, "hooks/pre-receive");
  writeFileSync(hook, "#!/bin/sh\necho read-only key >&2\nexit 1\n", { mode: 0o755 });
  tracker.tools.get_issue.description = "Second.";

  await expect(round()).rejects.toMatchObject({ code: "push_failed" });
  expect((await status()).warnings.join()).toContain("read-only key");

  writeFileSync(hook, "#!/bin/sh\n");
  expect(await round()).toMatch(/^[0-9a-f]{40}$/);
});

test("an edited branch that was squashed into the base makes way for the next proposal", async () => {
  const { repository, tracker, round } = await proposing();
  tracker.tools.get_issue.description = "Second.";
  await round();
  repository.git("switch", BRANCH);
  repository.commit({ "NOTES.md": "Read and agreed.\n" });
  repository.git("switch", "main");
  repository.git("merge", "--squash", BRANCH);
  repository.commit();

  tracker.tools.get_issue.description = "Third.";

  expect(repository.git("show", await round())).toContain("Third.");
});
