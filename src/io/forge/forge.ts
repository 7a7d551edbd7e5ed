// The pull requests and commit statuses of one repository on GitHub, GitLab or Gitea. Nothing here can merge.
import { Fault, isFault } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { shortened } from "../../core/text/format.ts";
import type { Settings } from "../settings.ts";
import { type ForgeKind, forgeAddress } from "./address.ts";
import { createForgeApi } from "./api.ts";
import { DIALECTS, type StatusState } from "./dialects.ts";

export interface PullRequest {
  number: number;
  url: string;
  branch: string;
  title: string;
  body: string;
}

export interface CommitStatus {
  revision: string;
  state: StatusState;
  description: string;
}

/** Its methods throw a Fault that holds no token. */
export interface Forge {
  /** The repository and its host, for messages. */
  name: string;
  /** The open pull requests into the followed branch, less those from forks. */
  listPullRequests(): Promise<PullRequest[]>;
  /** Returns the branch's open pull request instead, if it has one. */
  openPullRequest(wanted: Pick<PullRequest, "branch" | "title" | "body">): Promise<PullRequest>;
  setBody(number: number, body: string): Promise<void>;
  closePullRequest(number: number): Promise<void>;
  /** Posts nothing if the commit's latest status of that context says the same. */
  setStatus(context: string, status: CommitStatus): Promise<void>;
  close(): Promise<void>;
}

/** The lowest limits among the forges, less one for an ellipsis. */
const MAX_TITLE_LENGTH = 254;
const MAX_DESCRIPTION_LENGTH = 139;

/** GitHub refuses a description with a character that takes four bytes, such as an emoji. */
function fitDescription(text: string): string {
  return shortened(escapeLine(text).replace(/[\u{10000}-\u{10ffff}]/gu, "?"), MAX_DESCRIPTION_LENGTH);
}

/** `remote` is the git URL without its credential, and `base` the followed branch. Nothing is sent yet. */
export function createForge(kind: ForgeKind, remote: string, base: string, settings: Settings): Forge {
  const dialect = DIALECTS[kind];
  const { rights, pulls, edit, keys, statusKeys } = dialect;
  const { forgeTokenFile: tokenFile, egressProxy, publicUrl } = settings;
  if (tokenFile === undefined) {
    const hint = `Set it to a file that holds a token for the forge. ${rights}`;
    throw new Fault("invalid_setting", "--forge needs TOOLGRANT_FORGE_TOKEN_FILE.", hint);
  }
  const { api: root, repository } = forgeAddress(kind, remote, settings);
  const api = createForgeApi({
    url: root + dialect.repositoryPath(repository),
    tokenFile,
    rights,
    egressProxy,
  });
  const name = `${repository} on ${new URL(root).host}`;

  function parsePullRequest(pull: JsonObject): PullRequest {
    const { number, url, branch } = dialect.readPull(pull);
    const page = URL.parse(String(url));
    if (typeof number !== "number" || !page || !/^https?:$/.test(page.protocol)) {
      const message = `A pull request of ${name} has no number or no URL.`;
      throw new Fault("forge_unavailable", message, "Check --forge and TOOLGRANT_FORGE_URL.");
    }
    const [title, body] = [String(pull.title), String(pull[keys.body] ?? "")];
    return { number, url: page.href, branch: String(branch), title, body };
  }

  async function listPullRequests(): Promise<PullRequest[]> {
    const listed = await api.list(pulls, dialect.openInto(base));
    return listed.flatMap((pull) => {
      const { isFork, base: into } = dialect.readPull(pull);
      return isFork || into !== base ? [] : parsePullRequest(pull);
    });
  }

  return {
    name,
    listPullRequests,
    async openPullRequest({ branch, title, body }) {
      const fields = { [keys.branch]: branch, [keys.base]: base, [keys.body]: body };
      try {
        return parsePullRequest(
          await api.send("POST", pulls, { ...fields, title: shortened(title, MAX_TITLE_LENGTH) }),
        );
      } catch (error) {
        // Each forge refuses a second pull request for a branch, with a status and words of its own.
        const open = isFault(error, "forge_refused") ? await listPullRequests() : [];
        return open.find((one) => one.branch === branch) ?? Promise.reject(error);
      }
    },
    async setBody(number, body) {
      await api.send(edit, `${pulls}/${number}`, { [keys.body]: body });
    },
    async closePullRequest(number) {
      await api.send(edit, `${pulls}/${number}`, dialect.closing);
    },
    async setStatus(context, { revision, ...wanted }) {
      const [state, description] = [dialect.states[wanted.state], fitDescription(wanted.description)];
      const [latest] = (await api.list(dialect.statusesPath(revision), {}))
        .filter((status) => status[statusKeys.context] === context)
        .sort((a, b) => Number(b.id) - Number(a.id));
      if (latest?.[statusKeys.state] === state && latest.description === description) return;
      const link = publicUrl && { target_url: `${publicUrl}/` };
      await api.send("POST", `/statuses/${revision}`, {
        context,
        state,
        description,
        ...link,
        ...dialect.statusOn(base),
      });
    },
    close: api.close,
  };
}
