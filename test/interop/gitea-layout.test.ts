// The example's CODEOWNERS and workflow on a real Gitea. It has no runner here, so the test runs the comment's step itself.
import { execFile } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { startGitea } from "./support/gitea.ts";
import { waitUntil } from "./support/programs.ts";

const EXAMPLES = join(import.meta.dirname, "../../config-examples");
const WORKFLOW = readFileSync(join(EXAMPLES, "ci/gitea/toolgrant.yml"), "utf8");
const REPO = "/repos/acme/access";

/** A Gitea with the example's teams and repository. `propose` has `author` open a pull request that changes a file. */
async function exampleOnGitea() {
  const gitea = await startGitea();
  const { gitUrl, api } = gitea;
  const teamIds = {};
  await api("POST", "/orgs", { username: "acme" });
  await api("POST", "/orgs/acme/repos", { name: "access" });
  for (const name of ["security", "support", "payments", "docs"]) {
    const team = {
      name,
      permission: "write",
      units: ["repo.code", "repo.pulls"],
      includes_all_repositories: true,
    };
    teamIds[name] = (await api("POST", "/orgs/acme/teams", team)).id;
  }
  const { dir, git, commit } = createRepository(temporaryFolder());
  git("remote", "set-url", "origin", `${gitUrl}/acme/access.git`);
  cpSync(join(EXAMPLES, "multi-team"), dir, { recursive: true });
  git("add", ".");
  git("mv", "--force", "CODEOWNERS.gitea", "CODEOWNERS");
  commit({ ".gitea/workflows/toolgrant.yml": WORKFLOW });

  async function propose(file, author = api) {
    const head = file.replace(/\W/g, "-");
    git("switch", "--create", head, "main");
    commit({ [file]: "# A change.\n" });
    await waitUntil(async () => (await api("GET", `${REPO}/branches`))?.some(({ name }) => name === head));
    const { number } = await author("POST", `${REPO}/pulls`, { head, base: "main", title: file });
    return `${REPO}/pulls/${number}`;
  }
  async function addMember(team, name) {
    const member = await gitea.addUser(name);
    await api("PUT", `/teams/${teamIds[team]}/members/${name}`);
    return member;
  }
  return { gitUrl, api, git, propose, addMember };
}

test("CODEOWNERS lets a team merge its own Boundary, unless approvals are restricted to security", async () => {
  const { api, propose, addMember } = await exampleOnGitea();
  const [author, teammate] = [await addMember("support", "bo"), await addMember("support", "cy")];
  const officer = await addMember("security", "di");
  async function mergeAfterApproval(pull, reviewer) {
    await reviewer("POST", `${pull}/reviews`, { event: "APPROVED" });
    let outcome;
    // Gitea checks for conflicts in the background, and refuses to merge until it has.
    await waitUntil(async () => {
      outcome = await author("POST", `${pull}/merge`, { Do: "squash" }).then(() => "merged", String);
      return !/try again later/i.test(outcome);
    });
    return outcome;
  }

  const rule = { rule_name: "main", required_approvals: 1, block_on_official_review_requests: true };
  await api("POST", `${REPO}/branch_protections`, rule);
  expect(await mergeAfterApproval(await propose("boundaries/support.yaml", author), teammate)).toBe("merged");

  const restriction = { enable_approvals_whitelist: true, approvals_whitelist_teams: ["security"] };
  await api("PATCH", `${REPO}/branch_protections/main`, restriction);
  const pull = await propose("boundaries/docs.yaml", author);
  expect(await mergeAfterApproval(pull, teammate)).toContain("Does not have enough approvals");
  expect(await mergeAfterApproval(pull, officer)).toBe("merged");
});

test("a team is asked to review only its own folder, security the rest, and the plan is one comment", async () => {
  const { gitUrl, api, git, propose } = await exampleOnGitea();
  const reviewersOf = async (file) =>
    (await api("GET", `${await propose(file)}/reviews`)).map(({ team }) => team.name);

  expect(await reviewersOf("teams/support/more/grants.yaml")).toEqual(["support"]);
  for (const file of ["boundaries/support.yaml", "teams/support-x/grants.yaml", "CODEOWNERS"])
    expect(await reviewersOf(file), file).toEqual(["security"]);

  // Gitea has read the workflow, and gives its job the name that the file says to require.
  const context = /Make "(.*)" a required/.exec(WORKFLOW)[1];
  const statuses = () => api("GET", `${REPO}/commits/${git("rev-parse", "HEAD")}/statuses`);
  await waitUntil(async () => (await statuses()).some((status) => status.context === context));

  const { sha1: token } = await api("POST", "/users/ana/tokens", { name: "ci", scopes: ["write:issue"] });
  const step = parse(WORKFLOW).jobs.check.steps.find(({ name }) => name === "Comment");
  async function commentsAfter(files) {
    const env = {
      PATH: process.env.PATH,
      RUNNER_TEMP: temporaryFolder(files),
      GITHUB_SERVER_URL: new URL(gitUrl).origin,
      GITHUB_REPOSITORY: "acme/access",
      TOKEN: token,
      COMMENTER: "ana",
      PULL_REQUEST: "1",
    };
    await promisify(execFile)("bash", ["-e", "-c", step.run], { env });
    return (await api("GET", `${REPO}/issues/1/comments`)).map(({ body }) => body.trim());
  }
  expect(await commentsAfter({ "plan.md": 'A "plan".\n' })).toEqual(['<!-- toolgrant -->\nA "plan".']);
  expect(await commentsAfter({ "plan.md": "" })).toEqual([expect.stringContaining("There is no plan")]);
});
