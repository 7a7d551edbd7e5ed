import { assertNoProblems } from "../../control/authoring/draft.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import { PLACEHOLDER_OWNER } from "./code-owners.ts";
import { statWithoutSymlinks, writeConfigFiles } from "./files.ts";
import { noteNext } from "./next-step.ts";
import { type CiSystem, pathInRepository, rootFiles, scaffold } from "./scaffold.ts";

/** `@user`, `@org/team` or an e-mail address. */
const OWNER_PATTERN = /^[\w.+-]*@[\w./-]+$/;

/** A git host reads one CODEOWNERS file, so a second could displace the first or go unread. */
const OTHER_CODEOWNERS = [".github/CODEOWNERS", ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS", "docs/CODEOWNERS"];

function ownerProblems(owners: string[] | undefined, ci: CiSystem): string[] {
  if (owners?.length === 0) return ["--owners is empty."];
  if (ci === "gitea" && owners?.some((owner) => owner.indexOf("@") > 0))
    return ["Gitea ignores an e-mail address in CODEOWNERS. Give --owners @user or @org/team."];
  return (owners ?? [])
    .filter((owner) => !OWNER_PATTERN.test(owner))
    .map((owner) => `--owners takes @user, @org/team or an e-mail address, not ${quoted(owner)}.`);
}

/** The existing file that `init` keeps instead of writing this one, if there is any. */
async function existingFile(dir: string, file: string, ci: CiSystem): Promise<string | undefined> {
  if (await statWithoutSymlinks(dir, file)) return file;
  // GitLab and Gitea never read GitHub's file, which a repository that has moved may still have.
  const hasLeftGitHub = ci === "gitlab" || ci === "gitea";
  const others = OTHER_CODEOWNERS.filter((other) => !(hasLeftGitHub && other.startsWith(".github/")));
  for (const other of file === "CODEOWNERS" ? others : []) {
    if (await statWithoutSymlinks(dir, other).catch(() => undefined)) return other;
  }
  return undefined;
}

export async function initCommand(
  cli: Cli,
  { ci, owners }: { ci: CiSystem; owners?: string[] },
): Promise<void> {
  assertNoProblems(ownerProblems(owners, ci));
  const path = pathInRepository(cli.dir);
  const files = new Map<string, string>();
  const kept: string[] = [];
  for (const [file, text] of await scaffold(path, ci, owners)) {
    const present = await existingFile(cli.dir, file, ci);
    if (present === undefined) files.set(file, text);
    else kept.push(present);
  }
  await writeConfigFiles(cli.dir, files);

  const created = [...files.keys()];
  cli.print({ created, kept }, () =>
    [...created.map((file) => `created  ${file}`), ...kept.map((file) => `kept     ${file}`)].join("\n"),
  );
  const forRoot = rootFiles(ci).filter((file) => files.has(file));
  if (files.has("CODEOWNERS") && owners === undefined)
    cli.note(`Replace ${PLACEHOLDER_OWNER} in CODEOWNERS with your team.`);
  if (forRoot.some((file) => file !== "CODEOWNERS")) {
    cli.note("Set the CI variable TOOLGRANT_PACKAGE to the URL of a toolgrant tarball or git repository.");
  }
  if (path !== "" && forRoot.length > 0) {
    cli.note(
      `Move ${forRoot.join(", ")} from ${escapeLine(path)}/ to the repository's root, merging with any that are there.`,
    );
  }
  noteNext(cli, "connect NAME --url URL --enable");
}
