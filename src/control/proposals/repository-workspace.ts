import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import { Fault } from "../../core/fault.ts";
import { asFault } from "../../core/status/problem.ts";
import { quoted } from "../../core/text/escape.ts";
import { writeCommit } from "../../io/git/commits.ts";
import { type GitEntry, readBlobs } from "../../io/git/objects.ts";
import { readHead } from "../../io/postgres/tables/head.ts";
import type { Control, ProposalBase, Workspace } from "../control.ts";
import type { RepositoryOptions } from "../reconcile/controller.ts";
import { type GitSource, gitSource } from "../reconcile/git-source.ts";
import { changeBranchPrefix, commitFiles, PROPOSAL_AUTHOR } from "./branch.ts";
import { pushWithPullRequest } from "./pull-requests/open.ts";

/** git has no empty folders, and the controller refuses a commit that lacks the folder that it follows. */
function keepingFolder(
  { path }: GitSource,
  entries: ReadonlyMap<string, GitEntry>,
  texts: Map<string, string>,
): Map<string, string> {
  const isEmptied = [...entries.keys(), ...texts.keys()].every((file) => texts.get(file) === "");
  return path !== "" && isEmptied ? new Map([...texts, [".gitkeep", "\n"]]) : texts;
}

/**
 * For a server that follows a git repository. The workspace makes its own mirror on first use, so it also
 * works on a standby controller, and never blocks a sync.
 */
export function repositoryWorkspace(control: Control, options: RepositoryOptions): Workspace {
  const closing = new AbortController();
  const oneAtATime = pLimit(1);
  let ownSource: GitSource | undefined;

  async function open(): Promise<ProposalBase> {
    closing.signal.throwIfAborted();
    ownSource ??= await gitSource(options);
    const source = ownSource;
    const { mirror } = source;
    const fetched = await source.fetch(await readHead(control.db), closing.signal);
    if (fetched.kind === "refused") throw asFault(fetched.problem);
    const parent = fetched.revision.id;
    const folder = await source.readFolder(parent);
    const entries = new Map(folder.entries.map((entry) => [entry.path, entry]));

    return {
      files: folder.files,
      commit: parent,
      async readFile(file) {
        const entry = entries.get(file);
        // If a file or symlink has the name of the new file's folder, git would silently replace it with that
        // folder.
        if (entries.has(file.replace(/\/[^/]*$/, "")) && entry === undefined) {
          throw new Fault(
            "cannot_write",
            `The folder of ${quoted(file)} is not a folder.`,
            "Rename what is there.",
          );
        }
        for await (const [, bytes] of readBlobs(mirror.git, entry ? [entry] : [])) return bytes.toString();
        return "";
      },
      async publish(texts, { topic, message }) {
        const files = commitFiles(source, entries, keepingFolder(source, entries, texts));
        const draft = { parent, author: PROPOSAL_AUTHOR, message, files };
        const commit = await oneAtATime(() => writeCommit(mirror.git, draft));
        const branch = `${changeBranchPrefix(source)}${topic}-${randomBytes(3).toString("hex")}`;
        const push = (): Promise<void> =>
          oneAtATime(() => mirror.push(branch, undefined, commit, closing.signal));
        const opened = await pushWithPullRequest(
          control,
          source,
          { branch, tip: commit, base: parent },
          push,
        );
        return { branch, commit, ...opened };
      },
    };
  }

  return {
    open: () => oneAtATime(open),
    close() {
      closing.abort();
      return oneAtATime(() => ownSource?.mirror.close());
    },
  };
}
