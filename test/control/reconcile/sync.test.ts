import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/files.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { connector, grant, toFiles, toYaml } from "../../support/manifests.ts";
import { BASE, following } from "./following.ts";

const under = (path, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${path}/${name}`, text]));

test.each(["sha1", "sha256"])("%s: a commit is applied once, and a revert rolls it back", async (format) => {
  const { world, repository, pass, live, status } = await following({ format });
  repository.commit(BASE);
  await pass();
  const second = repository.commit(toFiles(grant("more")), "Add more");

  expect([await pass(), await pass()]).toEqual(["applied", "unchanged"]);
  expect(await live()).toEqual(["more", "reads"]);
  expect(await status()).toMatchObject({ attemptedRevision: second, appliedRevision: second, problem: null });

  repository.git("revert", "--no-edit", "HEAD");
  repository.push();
  await pass();
  expect(await live()).toEqual(["reads"]);
  expect((await world.admin("history")).generations).toMatchObject([
    { summary: 'Revert "Add more"', changes: [{ action: "delete", name: "more" }] },
    { revision: second, changes: [{ action: "create", name: "more" }] },
    { created: 3 },
  ]);
});

test("only changed blobs are parsed again, and only changed rows are written", async () => {
  const { world, repository, pass, source } = await following();
  const first = repository.commit(BASE);
  await pass();
  const before = (await source.readFolder(first)).files;
  const second = repository.commit(toFiles(grant("reads", { to: { groups: ["support"] } })));
  await pass();

  const after = (await source.readFolder(second)).files;
  expect(after.filter((file) => !before.includes(file)).map(({ file }) => file)).toEqual([
    "grants/reads.yaml",
  ]);
  expect(await world.sql("select name from objects where seq = 2")).toEqual([{ name: "reads" }]);
});

test("a commit gives what its work tree gives: odd names, BOM, CRLF, hidden and ignored files", async () => {
  const { world, repository, pass, live } = await following();
  repository.commit({
    ...BASE,
    'équipe a/"q" é.YML': `\ufeff${toYaml(grant("odd")).replaceAll("\n", "\r\n")}`,
    "empty.yaml": "",
    ".hidden/x.yaml": "not: a manifest",
    "vendor/x.yaml": "not: a manifest",
    ".toolgrantignore": "\ufeffvendor/\r\n",
  });

  expect(await pass()).toBe("applied");
  expect(await live()).toEqual(["odd", "reads"]);
  expect((await world.json("-C", repository.dir, "plan")).changes).toEqual([]);
});

test("an invalid commit is not applied, but what it plainly takes away is held until a valid one", async () => {
  const { world, repository, pass, live, status } = await following();
  const good = repository.commit({ ...BASE, ...toFiles(grant("gone"), grant("garbled")) });
  await pass();
  const bad = repository.commit({
    "grants/gone.yaml": null,
    "grants/garbled.yaml": "one stray line\n",
    ...toFiles(grant("new")),
  });

  expect(await pass()).toBe("invalid_revision");
  expect(await live()).toEqual(["garbled", "reads"]);
  expect(await status()).toMatchObject({
    attemptedRevision: bad,
    appliedRevision: good,
    conditions: [
      { type: "Ready", status: "False" },
      { type: "Stalled", reason: "InvalidRevision" },
    ],
    problem: { diagnostics: [{ file: "grants/garbled.yaml", line: 1 }] },
    holds: [{ target: "grant/gone", until: "valid-commit" }],
  });
  await expect(world.admin("restore", { target: "grant/gone", reason: "x" })).rejects.toThrow(
    "takes it away",
  );
  expect((await world.admin("drift")).drift).toMatchObject([{ type: "git", kind: "Revision" }]);

  repository.commit(toFiles(connector("tracker", { enabled: false })));
  await pass();
  expect(await live()).toEqual([]);

  repository.commit(toFiles(connector(), grant("garbled"), grant("gone")));
  expect(await pass()).toBe("applied");
  expect(await live()).toEqual(["garbled", "gone", "new", "reads"]);
});

test("deleting the last manifest needs the trailer, on any commit since the applied one", async () => {
  const { repository, pass, live } = await following();
  repository.commit(BASE, "Start\n\nAllow-Prune: yes");
  await pass();
  repository.commit({ connectors: null, reviews: null, grants: null }, "Allow-Prune: yes");
  expect(await pass()).toBe("prune_guard");
  repository.commit({}, "Not yet\n\nAllow-Prune: no");
  expect(await pass()).toBe("prune_guard");
  expect(await live()).toEqual(["reads"]);

  repository.commit({}, "Retire it\n\nAllow-Prune: yes");
  repository.commit({ "README.md": "Retired.\n" });

  expect(await pass()).toBe("applied");
  expect(await live()).toEqual([]);
});

test("a --path that is renamed, or is a link, changes nothing even with the trailer", async () => {
  const { repository, pass, live, status } = await following({ path: "env/prod" });
  repository.commit({ ...under("env/prod", BASE), "outside.yaml": "not: a manifest" });
  expect(await pass()).toBe("applied");

  repository.git("mv", "env/prod", "env/production");
  repository.commit({}, "Rename\n\nAllow-Prune: yes");
  expect(await pass()).toBe("path_missing");
  symlinkSync("production", join(repository.dir, "env/prod"));
  repository.commit();
  expect(await pass()).toBe("path_missing");

  expect(await live()).toEqual(["reads"]);
  expect((await status()).problem.message).toContain('no folder "env/prod"');
});

test("a symlink or submodule is reported and not followed", async () => {
  const { repository, pass, live, status } = await following();
  const outside = temporaryFolder({ "x.yaml": toYaml(grant("smuggled")) });
  const first = repository.commit(BASE);
  symlinkSync(outside, join(repository.dir, "linked"));
  repository.git("add", "linked");
  repository.git("update-index", "--add", "--cacheinfo", `160000,${first},module`);
  repository.git("commit", "--message", "Link");
  repository.push();
  expect(await pass()).toBe("applied");
  expect((await status()).warnings).toEqual([
    expect.stringMatching(/^linked:1: Symbolic/),
    expect.stringMatching(/^module:1: Submodules/),
  ]);

  rmSync(join(repository.dir, "grants/reads.yaml"));
  symlinkSync(join(outside, "x.yaml"), join(repository.dir, "grants/reads.yaml"));
  repository.commit();

  expect(await pass()).toBe("invalid_revision");
  expect(await live()).toEqual(["reads"]);
});

test("a force-push is refused, also after a restart, until that very commit is accepted", async () => {
  const { world, repository, controller, pass, live, status } = await following();
  const wide = repository.commit({ ...BASE, ...toFiles(grant("wide")) });
  const narrow = repository.commit({ "grants/wide.yaml": null });
  await pass();
  repository.git("reset", "--hard", wide);
  repository.push();

  expect([await pass(), await (await controller()).pass()]).toEqual(["rewound", "rewound"]);
  expect(await status()).toMatchObject({
    attemptedRevision: wide,
    appliedRevision: narrow,
    problem: { hint: expect.stringContaining(`--accept-rewind ${wide.slice(0, 12)}`) },
  });
  await world.admin("sync", { acceptRewind: narrow });
  expect(await pass()).toBe("rewound");
  expect(await live()).toEqual(["reads"]);

  await world.admin("sync", { acceptRewind: wide.slice(0, 12) });
  expect(await pass()).toBe("applied");
  repository.commit({ "grants/wide.yaml": null });
  await pass();
  repository.git("reset", "--hard", wide);
  repository.push();
  expect(await pass()).toBe("rewound");
});

test("while suspended nothing is applied, holds work, and they outlive every sync", async () => {
  const { world, repository, pass, live } = await following();
  repository.commit(BASE);
  await pass();
  await world.admin("suspend", { reason: "freeze" });
  repository.commit(toFiles(grant("more")));

  expect(await pass()).toBe("idle");
  await world.admin("revoke", { target: "grant/reads", reason: "incident" });
  expect(await live()).toEqual([]);

  await world.admin("resume");
  await pass();
  repository.commit({ "grants/reads.yaml": null });
  await pass();
  repository.commit(BASE);
  await pass();
  expect(await live()).toEqual(["more"]);
});

test("a copy that is damaged or removed is fetched again, and never read as empty", async () => {
  const { repository, pass, live, source } = await following();
  repository.commit(BASE);
  await pass();

  for (const [index, damage] of [{ "git/objects": null }, { ".": null }].entries()) {
    writeFiles(source.mirror.scratch, damage);
    repository.commit(toFiles(grant(`more${index}`)));
    expect([await pass(), await pass()]).toEqual(["fetch_failed", "applied"]);
  }
  expect(await live()).toEqual(["more0", "more1", "reads"]);
});

test("a rewritten history does not bring an old Allow-Prune trailer back", async () => {
  const { world, repository, pass, live } = await following();
  const root = repository.commit({ "README.md": "Access.\n" });
  repository.commit(BASE, "Start over\n\nAllow-Prune: yes");
  await pass();
  repository.git("reset", "--soft", root);
  repository.commit({}, "Start over, reworded\n\nAllow-Prune: yes");
  const tip = repository.commit({ connectors: null, reviews: null, grants: null });

  await world.admin("sync", { acceptRewind: tip });

  expect(await pass()).toBe("prune_guard");
  expect(await live()).toEqual(["reads"]);
});
