import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BIN } from "../support/cli.ts";
import { writeFiles } from "../support/files.ts";
import { temporaryFolder } from "../support/folders.ts";
import { connector, grant, review, toFiles } from "../support/manifests.ts";

const CI = fileURLToPath(new URL("../../config-examples/ci", import.meta.url));
const workflows = readdirSync(join(CI, "github")).map((name) => join("github", name));
const load = (file) => parse(readFileSync(join(CI, file), "utf8"));
const stepOf = (file, job, name) => load(file).jobs[job].steps.find((step) => step.name === name).run;
const gitlabScript = (job) => load("gitlab/gitlab-ci.yml")[job].script.join("\n");

function runScript(script, cwd, variables) {
  const bin = temporaryFolder();
  symlinkSync(BIN, join(bin, "toolgrant"));
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: bin, CONFIG_DIR: ".", ...variables };
  return spawnSync("bash", ["-e", "-c", script], { cwd, env, encoding: "utf8" });
}

function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, HOME: cwd };
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    cwd,
    env,
    stdio: "pipe",
  });
}

/** A clone of a branch that adds one Grant, opened before main gained another. */
function cloneOfStaleBranch() {
  const origin = temporaryFolder();
  const commit = (...manifests) => {
    writeFiles(origin, toFiles(...manifests));
    git(origin, "add", ".");
    git(origin, "commit", "-m", "Change");
  };
  git(origin, "init", "-b", "main");
  commit(connector(), review());
  git(origin, "switch", "-c", "topic");
  commit(grant("proposed"));
  git(origin, "switch", "main");
  commit(grant("merged-meanwhile", { to: { groups: ["support"] } }));
  const clone = temporaryFolder();
  git(clone, "clone", "--branch", "topic", origin, ".");
  return clone;
}

test("actionlint accepts the GitHub workflows", ({ skip }) => {
  const { error, status, stdout } = spawnSync("actionlint", workflows, { cwd: CI, encoding: "utf8" });
  skip(error !== undefined && !process.env.CI, "actionlint is not on PATH");

  expect({ error, status, stdout }).toEqual({ error: undefined, status: 0, stdout: "" });
});

test("no script has an expression spliced into it, and pull requests get no secret", () => {
  const steps = workflows.flatMap((file) => Object.values(load(file).jobs).flatMap((job) => job.steps));
  const onPullRequests = load("github/toolgrant.yml");

  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  expect(Object.keys(onPullRequests.on)).toEqual(["pull_request", "merge_group", "push"]);
  expect(JSON.stringify(onPullRequests)).not.toContain("secrets.");
});

test("GitHub's step plans the merge result", () => {
  const clone = cloneOfStaleBranch();
  git(clone, "switch", "--detach", "origin/main");
  git(clone, "merge", "--no-edit", "topic");
  const temp = temporaryFolder();
  const variables = { RUNNER_TEMP: temp, GITHUB_STEP_SUMMARY: join(temp, "summary") };

  const { status, stderr } = runScript(stepOf("github/toolgrant.yml", "check", "Plan"), clone, variables);

  expect(status, stderr).toBe(0);
  const summary = readFileSync(variables.GITHUB_STEP_SUMMARY, "utf8");
  expect(summary).toContain("proposed");
  expect(summary).not.toContain("merged-meanwhile");
});

test("GitLab's job plans the merge result", () => {
  const clone = cloneOfStaleBranch();
  const variables = {
    CI_PROJECT_ID: "1",
    CI_MERGE_REQUEST_PROJECT_ID: "1",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
  };

  const { status, stderr } = runScript(gitlabScript("toolgrant-plan"), clone, variables);

  expect(status, stderr).toBe(0);
  const plan = readFileSync(join(clone, "toolgrant-plan.md"), "utf8");
  expect(plan).toContain("proposed");
  expect(plan).not.toContain("merged-meanwhile");
});

test("the drift jobs fail without a database, rather than compare with an empty one", () => {
  const scripts = [
    stepOf("github/toolgrant-drift.yml", "drift", "Report drift"),
    gitlabScript("toolgrant-drift"),
  ];

  for (const script of scripts) {
    const { status, stderr } = runScript(script, temporaryFolder(), {});
    expect(status).not.toBe(0);
    expect(stderr).toContain("TOOLGRANT_DATABASE_URL: Set");
  }
});
