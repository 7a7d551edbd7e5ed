import { type Git, splitNulTerminated } from "./git.ts";
import { resolveObjectId } from "./objects.ts";
import { trailerValues } from "./trailers.ts";

export interface Commit {
  tree: string;
  parents: string;
  /** The author's and the committer's. */
  emails: [string, string];
  authorName: string;
  subject: string;
  body: string;
}

/** The flag overrides an operator's `log.showSignature`, which would add lines to the output. */
const LOG = ["log", "--no-show-signature"];

export async function readCommit(git: Git, id: string): Promise<Commit> {
  const text = await git.text([
    ...LOG,
    "-1",
    "--encoding=UTF-8",
    "--format=%T%n%P%n%ae%n%ce%n%an%n%s%n%b",
    id,
  ]);
  const [tree = "", parents = "", author = "", committer = "", authorName = "", subject = "", ...body] =
    text.split("\n");
  return { tree, parents, emails: [author, committer], authorName, subject, body: body.join("\n") };
}

/** The oldest commit of the branch at `tip` that `base` lacks, or `tip` if there is none. */
export async function readFirstCommit(git: Git, base: string, tip: string): Promise<Commit> {
  const ids = await git.text(["rev-list", "--reverse", "--topo-order", "--no-merges", tip, `^${base}`]);
  return readCommit(git, /^\w+/.exec(ids)?.[0] ?? tip);
}

/** The newest common ancestor, if there is one. */
export async function forkPoint(git: Git, base: string, tip: string): Promise<string | undefined> {
  return (await git.text(["merge-base", base, tip]).catch(() => undefined))?.trim();
}

/** The tree that merging would give. Undefined if the two conflict, or if git is older than 2.38. */
export async function mergedTree(git: Git, base: string, tip: string): Promise<string | undefined> {
  return (await git.text(["merge-tree", "--write-tree", base, tip]).catch(() => undefined))?.trim();
}

/** Also returns false if `ancestor` is not in this repository at all. */
export async function descendsFrom(git: Git, commit: string, ancestor: string): Promise<boolean> {
  if (commit === ancestor) return true;
  if ((await resolveObjectId(git, ancestor, "commit")) === undefined) return false;
  return (await git.text(["rev-list", "--count", ancestor, `^${commit}`])).trim() === "0";
}

/**
 * The values of the trailer `key` in the commits after `since`, up to `commit`. If `commit` does not descend
 * from `since`, only `commit` itself is read.
 */
export async function trailersSince(git: Git, key: string, since: string, commit: string): Promise<string[]> {
  // A rewritten history has new copies of old commits. Their trailers were acted on long ago, and must not
  // count again.
  const base = since.replace(/-dirty$/, "");
  const range = (await descendsFrom(git, commit, base)) ? [commit, `^${base}`] : ["--no-walk", commit];
  const mentioning = ["--regexp-ignore-case", "--fixed-strings", `--grep=${key}`];
  // git's own trailers follow as a second message, so that they count even after what looks like a quotation.
  const format = `--format=%B%x00%n%(trailers:key=${key})`;
  const text = await git.text([...LOG, "-z", "--encoding=UTF-8", format, ...mentioning, ...range]);
  return splitNulTerminated(text).flatMap((message) => trailerValues(message, key));
}

/**
 * Whether `base` contains every change of the branch at `tip`, whether it was merged, squashed or rebased.
 */
export async function isMergedInto(git: Git, base: string, tip: string): Promise<boolean> {
  const changedPaths = async (...range: string[]): Promise<string[]> =>
    splitNulTerminated(await git.text(["diff", "--name-only", "--no-renames", "-z", ...range]));
  const different = new Set(await changedPaths(base, tip));
  // git fails if the two have no common ancestor. That counts as not merged.
  const changed = await changedPaths(`${base}...${tip}`).catch(() => undefined);
  return changed?.every((name) => !different.has(name)) ?? false;
}

export interface NewCommit {
  parent: string;
  author: { name: string; email: string };
  message: string;
  /** Paths from the repository's root. An empty text removes the file. */
  files: { path: string; mode: string; text: string }[];
}

/** Writes a commit without a work tree or an index, and returns its id. */
export async function writeCommit(git: Git, { parent, author, message, files }: NewCommit): Promise<string> {
  const ref = "refs/toolgrant/draft";
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const quotePath = (path: string): string => `"${path.replace(/["\\]/g, "\\$&")}"`;
  const commands = [
    `commit ${ref}`,
    `committer ${author.name} <${author.email}> now`,
    data(message),
    `from ${parent}`,
    ...files.map(({ path, mode, text }) =>
      text === "" ? `D ${quotePath(path)}` : `M ${mode} inline ${quotePath(path)}\n${data(text)}`,
    ),
  ];
  await git.text(["fast-import", "--force", "--date-format=now"], { input: `${commands.join("\n")}\n` });
  return (await git.text(["rev-parse", "--verify", ref])).trim();
}
