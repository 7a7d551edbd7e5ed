import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { BIN } from "../support/cli.ts";
import { writeFiles } from "../support/files.ts";
import { temporaryFolder } from "../support/folders.ts";
import { grant, toFiles } from "../support/manifests.ts";

const CI = fileURLToPath(new URL("../../config-examples/ci", import.meta.url));
const workflows = ["github", "gitea"].flatMap((forge) =>
  readdirSync(join(CI, forge)).map((name) => join(forge, name)),
);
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

/** A clone of a branch with the change `proposed`, opened before main gained the change `meanwhile`. */
function cloneOfStaleBranch({ proposed, meanwhile }) {
  const origin = temporaryFolder();
  const commit = (files) => {
    writeFiles(origin, files);
    git(origin, "add", ".");
    git(origin, "commit", "-m", "Change");
  };
  git(origin, "init", "-b", "main");
  cpSync(join(CI, "../multi-team"), origin, { recursive: true });
  commit({});
  git(origin, "switch", "-c", "topic");
  commit(proposed);
  git(origin, "switch", "main");
  commit(meanwhile);
  const clone = temporaryFolder();
  git(clone, "clone", "--branch", "topic", origin, ".");
  return clone;
}

/** A file in a team's folder, which lets the team read the issues that match. */
function teamGrant(team, name, glob) {
  const spec = {
    to: { groups: [`corp:${team}`] },
    tools: ["get_issue"],
    arguments: { key: { glob: [glob] } },
  };
  return { [`teams/${team}/${name}.yaml`]: Object.values(toFiles(grant(name, spec))).join("") };
}

/** Runs the part of each CI system's job that decides a pull request. `plan` reads the plan that it left. */
const PULL_REQUEST_JOBS = {
  GitHub(clone) {
    git(clone, "switch", "--detach", "origin/main");
    git(clone, "merge", "--no-edit", "topic");
    const temp = temporaryFolder();
    const variables = { RUNNER_TEMP: temp, GITHUB_STEP_SUMMARY: join(temp, "summary"), BASE: "" };
    const result = runScript(stepOf("github/toolgrant.yml", "check", "Plan"), clone, variables);
    return { ...result, plan: () => readFileSync(variables.GITHUB_STEP_SUMMARY, "utf8") };
  },
  GitLab(clone) {
    const variables = {
      CI_PROJECT_ID: "1",
      CI_MERGE_REQUEST_PROJECT_ID: "1",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    };
    const result = runScript(gitlabScript("toolgrant-plan"), clone, variables);
    return { ...result, plan: () => readFileSync(join(clone, "toolgrant-plan.md"), "utf8") };
  },
  Gitea(clone) {
    git(clone, "switch", "--detach");
    const variables = { RUNNER_TEMP: temporaryFolder(), GITHUB_BASE_REF: "main" };
    const result = runScript(stepOf("gitea/toolgrant.yml", "check", "Plan"), clone, variables);
    return { ...result, plan: () => readFileSync(join(variables.RUNNER_TEMP, "plan.md"), "utf8") };
  },
};

test("actionlint accepts the GitHub and Gitea workflows", ({ skip }) => {
  const { error, status, stdout } = spawnSync("actionlint", workflows, { cwd: CI, encoding: "utf8" });
  skip(error !== undefined && !process.env.CI, "actionlint is not on PATH");

  expect({ error, status, stdout }).toEqual({ error: undefined, status: 0, stdout: "" });
});

test("no script has an expression spliced into it, and pull requests get no secret", () => {
  const steps = workflows.flatMap((file) => Object.values(load(file).jobs).flatMap((job) => job.steps));
  const onPullRequests = load("github/toolgrant.yml");

  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  expect(Object.keys(onPullRequests.on)).toEqual(["pull_request", "merge_group", "push"]);
  expect(JSON.stringify([onPullRequests, load("gitea/toolgrant.yml")])).not.toContain("secrets.");
});

describe.for(Object.entries(PULL_REQUEST_JOBS))("%s's job", ([, runJob]) => {
  const proposed = teamGrant("payments", "proposed", "PAY-1*");
  const broken = teamGrant("support", "too-wide", "*");

  test("plans the merge result", () => {
    const meanwhile = teamGrant("support", "merged-meanwhile", "SUP-*");

    const { status, stderr, plan } = runJob(cloneOfStaleBranch({ proposed, meanwhile }));

    expect(status, stderr).toBe(0);
    expect(plan()).toContain("proposed");
    expect(plan()).not.toContain("merged-meanwhile");
  });

  test("passes while another team's folder is broken on main, but not with an error of its own", () => {
    const good = runJob(cloneOfStaleBranch({ proposed, meanwhile: broken }));
    const bad = runJob(
      cloneOfStaleBranch({ proposed: teamGrant("payments", "proposed", "*"), meanwhile: broken }),
    );

    expect(good.status, good.stderr).toBe(0);
    expect(good.plan()).toContain("proposed");
    expect(bad.status).toBe(1);
    expect(bad.stderr).toMatch(/teams\/payments\/proposed.yaml\S+ {2}error .*beyond Boundary "payments"/);
  });
});

test("on GitHub, validate decides only after a merge, and the plan decides in a merge queue too", () => {
  const { steps } = load("github/toolgrant.yml").jobs.check;
  const [validate, plan] = ["Validate", "Plan"].map((name) => steps.find((step) => step.name === name));

  expect(validate["continue-on-error"]).toBe(`\${{ ${plan.if} }}`);
  expect(plan.if).toBe("github.event_name != 'push'");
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
