// How the APIs of the three forges differ. Gitea's follows GitHub's closely.
import { type Json, type JsonObject, valueAt } from "../../core/json.ts";
import type { ForgeKind } from "./address.ts";

export type StatusState = "success" | "failure" | "error";

export interface Dialect {
  /** What the token needs, as a sentence. */
  rights: string;
  repositoryPath(repository: string): string;
  /** The path of the pull requests, and the method that edits one. */
  pulls: string;
  edit: "PATCH" | "PUT";
  /** The query for the open pull requests into a branch. Older versions of Gitea ignore the branch. */
  openInto(base: string): Record<string, string>;
  /** The keys of a pull request's fields, in a request that opens or edits one. */
  keys: Record<"branch" | "base" | "body", string>;
  closing: JsonObject;
  readPull(
    pull: JsonObject,
  ): Record<"number" | "url" | "branch" | "base", Json | undefined> & { isFork: boolean };
  statusesPath(commit: string): string;
  /** The keys of a status in that list. */
  statusKeys: Record<"context" | "state", string>;
  states: Record<StatusState, string>;
  /** More fields of a new status. */
  statusOn(branch: string): JsonObject;
}

const github: Dialect = {
  rights:
    'The token needs to read and write the repository\'s "Pull requests" and "Commit statuses", and to read its "Contents". A classic one needs the scope `repo`.',
  repositoryPath: (repository) => `/repos/${repository}`,
  pulls: "/pulls",
  edit: "PATCH",
  openInto: (base) => ({ state: "open", base }),
  keys: { branch: "head", base: "base", body: "body" },
  closing: { state: "closed" },
  readPull: (pull) => ({
    number: pull.number,
    url: pull.html_url,
    branch: valueAt(pull, ["head", "ref"]),
    base: valueAt(pull, ["base", "ref"]),
    // The `repo` of a deleted fork is null.
    isFork: valueAt(pull, ["head", "repo", "id"]) !== valueAt(pull, ["base", "repo", "id"]),
  }),
  statusesPath: (commit) => `/commits/${commit}/statuses`,
  statusKeys: { context: "context", state: "state" },
  states: { success: "success", failure: "failure", error: "error" },
  statusOn: () => ({}),
};

const gitea: Dialect = {
  ...github,
  rights: "The token needs the scope `write:repository`, and its user needs write access to the repository.",
  openInto: (base) => ({ state: "open", base_branch: base }),
  statusKeys: { context: "context", state: "status" },
};

const gitlab: Dialect = {
  rights:
    "The token needs the scope `api` and the role Developer. A status on a protected branch needs a role that may merge into it.",
  repositoryPath: (repository) => `/projects/${encodeURIComponent(repository)}`,
  pulls: "/merge_requests",
  edit: "PUT",
  openInto: (base) => ({ state: "opened", target_branch: base }),
  keys: { branch: "source_branch", base: "target_branch", body: "description" },
  closing: { state_event: "close" },
  readPull: (pull) => ({
    number: pull.iid,
    url: pull.web_url,
    branch: pull.source_branch,
    base: pull.target_branch,
    isFork: pull.source_project_id !== pull.target_project_id,
  }),
  statusesPath: (commit) => `/repository/commits/${commit}/statuses`,
  statusKeys: { context: "name", state: "status" },
  states: { success: "success", failure: "failed", error: "failed" },
  // Without it, the status may join the pipeline of any branch that has the commit.
  statusOn: (ref) => ({ ref }),
};

export const DIALECTS: Record<ForgeKind, Dialect> = { github, gitea, gitlab };
