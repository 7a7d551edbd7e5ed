import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { grant, toFiles } from "../support/manifests.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { startGitea } from "./support/gitea.ts";
import { waitUntil } from "./support/programs.ts";

const SECRET = "webhook-secret";
const REPOSITORY = "/repos/ana/access";

/** Opens a pull request, and squashes it with the message that Gitea's page suggests. Returns the new commit. */
async function squashMerge(gitea, head, title) {
  const { number } = await gitea.api("POST", `${REPOSITORY}/pulls`, { base: "main", head, title });
  const path = `${REPOSITORY}/pulls/${number}`;
  // The page has a merge form only once Gitea has checked for conflicts.
  const [, suggested] = await waitUntil(async () =>
    /'mergeMessageFieldText': (".*") \+ defaultSquashMergeMessage/.exec(
      await gitea.page(`/ana/access/pulls/${number}`),
    ),
  );
  // Gitea may check again after it has shown the form, and refuses to merge until that check ends.
  await waitUntil(() =>
    gitea.api("POST", `${path}/merge`, { Do: "squash", MergeMessageField: JSON.parse(suggested) }).then(
      () => true,
      (error) => (error.message.includes("Please try again later") ? false : Promise.reject(error)),
    ),
  );
  return (await gitea.api("GET", path)).merge_commit_sha;
}

test("a squash-merged pull request that removes most access is applied by its webhook", async () => {
  const gitea = await startGitea();
  await gitea.api("POST", "/user/repos", { name: "access", private: true, default_branch: "main" });
  const url = `${gitea.gitUrl}/ana/access.git`;
  const world = await createWorld({ spawn: true, env: { TOOLGRANT_WEBHOOK_SECRET: SECRET } });
  const tracker = await world.upstream();
  const { git, commit } = createRepository(temporaryFolder());
  git("remote", "set-url", "origin", url);
  // Enough of them that removing them all trips the prune guard.
  const names = Array.from({ length: 20 }, (_, index) => `contractor-${index}`);
  const contractors = toFiles(...names.map((name) => grant(name, { to: { subjects: [name] } })));
  commit({ ...toFiles(...governing(tracker), grant("reads")), ...contractors });
  // No poll comes after the first, so only the webhook can bring a change.
  const server = await world.start("serve", "--repo", url, "--interval", "1h");
  const employee = await world.agent(server);
  const contractor = await world.agent(server, { subject: names[0], groups: [] });
  await eventually(contractor.names).toEqual(["tracker__get_issue"]);
  await gitea.api("POST", `${REPOSITORY}/hooks`, {
    type: "gitea",
    active: true,
    events: ["push"],
    branch_filter: "main",
    config: { url: `${server.url}/webhook`, content_type: "json", secret: SECRET },
  });

  git("switch", "--create", "offboard");
  const removed = Object.fromEntries(Object.keys(contractors).map((path) => [path, null]));
  commit(removed, "Remove the contractors\n\nAllow-Prune: yes");
  commit({ "README.md": "Only employees have access.\n" }, "Say who has access");
  const merged = await squashMerge(gitea, "offboard", "Offboard the contractors");

  git("fetch", "origin", "main");
  // The line is in the message, but to git it is no longer a trailer.
  expect(git("log", "-1", "--format=%B", merged)).toContain("\nAllow-Prune: yes\n");
  expect(git("log", "-1", "--format=%(trailers)", merged)).toBe("Co-authored-by: Admin <admin@example.com>");
  await eventually(() => world.admin("status")).toMatchObject({ appliedRevision: merged, problem: null });
  await eventually(contractor.names).toEqual([]);
  expect(await employee.names()).toEqual(["tracker__get_issue"]);
});
