import { Fault, messageOf } from "../../core/fault.ts";
import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import type { Problem } from "../../core/status/format.ts";
import { quoted } from "../../core/text/escape.ts";
import { shortRevision } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { descendsFrom, readCommit, trailersSince } from "../../io/git/commits.ts";
import { type Git, summarizeGitError } from "../../io/git/git.ts";
import { createManifestReader } from "../../io/git/manifests.ts";
import { type Mirror, openMirror } from "../../io/git/mirror.ts";
import { type GitEntry, listTree, resolveObjectId } from "../../io/git/objects.ts";
import { pullRequestUrl } from "../../io/git/remote.ts";
import { createSignatureChecker, readSigners } from "../../io/git/signers.ts";
import type { Head } from "../../io/postgres/tables/head.ts";
import type { RepositoryOptions } from "./controller.ts";
import type { ConfigSource, FetchResult } from "./source.ts";

const MAX_TEXT_LENGTH = 200;

export interface GitSource extends ConfigSource, Pick<RepositoryOptions, "branch" | "path"> {
  mirror: Mirror;
  /** The commit that was last fetched. */
  tip(): string | undefined;
  readFolder(commit: string): Promise<{ entries: GitEntry[]; files: ParsedFile[] }>;
  /** The page that opens a pull request from another branch into the followed one, if the host is a known one. */
  pullRequestUrl(from: string): string | null;
}

/** Whether one of the commits after `since`, up to `commit`, has the trailer `Allow-Prune: yes`. */
export async function allowsPruneSince(git: Git, since: string, commit: string): Promise<boolean> {
  const values = await trailersSince(git, "Allow-Prune", since, commit);
  return values.some((value) => value.toLowerCase() === "yes");
}

function pathMissing(commit: string, path: string): Fault {
  return new Fault(
    "path_missing",
    `Commit ${shortRevision(commit)} has no folder ${quoted(path)}.`,
    "Put it back, or correct --path. To remove every manifest, leave a file such as .gitkeep in it.",
  );
}

function rewound(commit: string, trusted: string): Problem {
  const [now, before] = [commit, trusted].map(shortRevision);
  return {
    code: "rewound",
    message: `The branch was rewritten: ${now} does not descend from ${before}, which it had before.`,
    hint: `If that is intended, run \`toolgrant sync --accept-rewind ${now}\`.`,
  };
}

export async function gitSource(options: RepositoryOptions): Promise<GitSource> {
  const { address, branch, path, allowedSigners } = options;
  if (allowedSigners !== undefined) await readSigners(allowedSigners);
  const mirror = await openMirror(address, options.fetchTimeout);
  const { git } = mirror;
  const checkSignature =
    allowedSigners === undefined ? undefined : createSignatureChecker(mirror, allowedSigners);
  const readManifests = createManifestReader();
  const name = `${address.name}#${branch}${path && `:${path}`}`;
  let tip: string | undefined;

  /**
   * Runs work on the local mirror. If the mirror itself fails, that says nothing about the commit: the mirror is
   * cleared, and the next pass fetches afresh.
   */
  async function withMirror<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Fault && error.code !== "fetch_failed") throw error;
      tip = undefined;
      await mirror.clear();
      const message = `The copy of ${address.name} cannot be read: ${summarizeGitError(messageOf(error))}.`;
      throw error instanceof Fault ? error : new Fault("fetch_failed", message, "Check the space in TMPDIR.");
    }
  }

  async function fetchTip(signal: AbortSignal): Promise<string> {
    const listed = (await mirror.tips(`refs/heads/${branch}`, signal)).get(branch);
    if (listed === undefined) {
      const others = [...(await mirror.tips("*", signal)).keys()];
      const suggestion =
        others.length === 1 ? ` It has ${quoted(others.join())}.` : didYouMean(branch, others);
      const message = `${address.name} has no branch ${quoted(branch)}.${suggestion}`;
      throw new Fault("branch_missing", message, "Push it, or correct --branch.");
    }
    if (listed !== tip) tip = await withMirror(() => mirror.fetch(branch, listed, signal));
    return tip;
  }

  /** Why the commit is not trusted, if it is not: a bad signature, or a rewound branch that nobody has accepted. */
  async function trustProblem(commit: string, head: Head): Promise<Problem | undefined> {
    const unsigned = await checkSignature?.(commit);
    if (unsigned !== undefined) {
      const message = `Commit ${shortRevision(commit)} is refused: ${unsigned}.`;
      return { code: "bad_signature", message, hint: "Check it, then push a signed commit on top of it." };
    }
    const trusted = head.trustedSource === name ? head.trustedRevision : null;
    if (trusted === null || (head.acceptedRewind && commit.startsWith(head.acceptedRewind))) return undefined;
    return (await descendsFrom(git, commit, trusted)) ? undefined : rewound(commit, trusted);
  }

  const readFolder: GitSource["readFolder"] = (commit) =>
    withMirror(async () => {
      const entries = await listTree(git, commit, path);
      if (entries === undefined) throw pathMissing(commit, path);
      return { entries, files: await readManifests(git, entries) };
    });

  async function inspectCommit(id: string, head: Head): Promise<FetchResult> {
    const problem = await trustProblem(id, head);
    if (problem) return { kind: "refused", revision: id, problem };
    const revision = {
      id,
      async describe() {
        const { subject, authorName, emails } = await readCommit(git, id);
        const author = `${authorName} <${emails[0]}>`;
        return { summary: subject.slice(0, MAX_TEXT_LENGTH), author: author.slice(0, MAX_TEXT_LENGTH) };
      },
      read: async () => (await readFolder(id)).files,
      allowsPrune: () => allowsPruneSince(git, head.appliedRevision ?? "", id),
    };
    return { kind: "found", revision };
  }

  return {
    name,
    owner: name,
    pruneHint: 'If that is intended, push a commit, even an empty one, with the trailer "Allow-Prune: yes".',
    branch,
    path,
    mirror,
    readFolder,
    tip: () => tip,
    pullRequestUrl: (from) => pullRequestUrl(address.name, branch, from),
    async fetch(head, signal) {
      const id = await fetchTip(signal);
      return withMirror(() => inspectCommit(id, head));
    },
    async readApplied({ appliedRevision }) {
      const commit = tip && appliedRevision && (await resolveObjectId(git, appliedRevision, "commit"));
      return commit ? (await readFolder(commit)).files : [];
    },
  };
}
