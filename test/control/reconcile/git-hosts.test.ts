import { expect, test } from "vitest";
import { openSourceState } from "../../../src/agent/exec/source-state.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { createRepository } from "../../support/git.ts";
import { toolgrant } from "../../support/in-process.ts";
import { grant, toFiles } from "../../support/manifests.ts";
import { BASE, following } from "./following.ts";

test("a trailer that a squash merge has buried counts, even with later commits on top", async () => {
  const { repository, pass, live } = await following();
  repository.commit(BASE);
  await pass();
  repository.git("switch", "--create", "retire");
  repository.commit({ connectors: null, reviews: null, grants: null }, "Retire\n\nAllow-Prune: yes");
  repository.commit({ "README.md": "Retired.\n" }, "Say so");
  repository.git("switch", "main");
  repository.git("merge", "--squash", "retire");
  repository.git("commit", "--no-edit");
  repository.commit({}, "Later\n\nAllow-Prune: yes, please");

  expect(await pass()).toBe("applied");
  expect(await live()).toEqual([]);
});

test("what git takes for a trailer counts, whatever comes before it", async () => {
  const { repository, pass } = await following();
  repository.commit(BASE);
  await pass();
  repository.commit(
    { connectors: null, reviews: null, grants: null, "README.md": "Retired.\n" },
    "Revert the import\n\nThis reverts commit 0123abc. Back to the original list:\nana, bo\n\nAllow-Prune: yes",
  );
  expect(await pass()).toBe("applied");
});

test("the controller follows the branch, whatever a tag is called", async () => {
  const { repository, pass, live } = await following();
  repository.commit(BASE);
  repository.git("switch", "--create", "wider");
  repository.commit(toFiles(grant("more")));
  for (const tag of ["main", "heads/main", "refs/heads/main"])
    repository.git("push", "origin", `HEAD:refs/tags/${tag}`);

  expect(await pass()).toBe("applied");
  expect(await live()).toEqual(["reads"]);
});

test("a name that could mean two commits is refused by plan --against and exec --base", async () => {
  const { dir, git, commit } = createRepository(temporaryFolder());
  const base = commit(BASE);
  git("tag", "--annotate", "--message", "The first", "v1");
  git("branch", "v1");
  git("branch", "release");
  git("push", "origin", "release");
  git("switch", "--create", "wider");
  git("branch", "--delete", "release");
  commit(toFiles(grant("more")));
  const short = base.slice(0, 8);
  for (const tag of ["main", "origin/main", "release", short, "HEAD", "refs/heads/main", "refs/heads/gone"])
    git("update-ref", `refs/tags/${tag}`, "HEAD");
  const against = async (ref) => (await toolgrant(["plan", "--against", ref, "--json"], { cwd: dir })).json;

  for (const ref of ["main", "main~0", "origin/main", "release", short])
    expect((await against(ref)).error?.code, ref).toBe("ambiguous_ref");
  expect((await against("main")).error.message).toContain('"refs/heads/main" and "refs/tags/main"');
  expect((await against("refs/heads/gone")).error.code).toBe("unknown_ref");
  for (const ref of ["refs/heads/main", "heads/main", "HEAD^1", "v1", base])
    expect((await against(ref)).changes, ref).toMatchObject([{ name: "more" }]);
  await expect(openSourceState(dir, "main", () => {})).rejects.toMatchObject({ code: "ambiguous_ref" });
});
