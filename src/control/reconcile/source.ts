import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import type { Problem } from "../../core/status/format.ts";
import type { Head } from "../../io/postgres/tables/head.ts";

export interface SourceRevision {
  /** A commit, or the digest of a directory's manifests. */
  id: string;
  /** A commit's subject line and author. */
  describe(): Promise<{ summary: string | null; author?: string }>;
  read(): Promise<ParsedFile[]>;
  /** Whether a commit since the applied revision says that a large removal is intended. */
  allowsPrune(): Promise<boolean>;
}

export type FetchResult =
  | { kind: "found"; revision: SourceRevision }
  /** The revision exists but is not trusted: its signature is bad, or the branch was rewound. */
  | { kind: "refused"; revision: string; problem: Problem };

/**
 * Where a controller finds the desired state: a git repository or a directory. Its methods throw a Fault if it
 * cannot be read.
 */
export interface ConfigSource {
  /** The name in messages and logs. It contains no credential. */
  name: string;
  /** The database's owner once this source is applied. Null for a plain directory, which never owns one. */
  owner: string | null;
  /** How to get past the prune guard, as a sentence. */
  pruneHint: string;
  fetch(head: Head, signal: AbortSignal): Promise<FetchResult>;
  /** The files that the live generation came from, for healing. They may have changed or be gone by now. */
  readApplied(head: Head): Promise<ParsedFile[]>;
}
