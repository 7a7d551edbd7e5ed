import type { ParsedFile } from "../../core/manifest/parsed.ts";
import type { Problem } from "../../core/status/format.ts";
import type { Head } from "../../io/postgres/tables/head.ts";

export interface SourceRevision {
  /** A commit, or the digest of a directory's manifests. */
  id: string;
  /** A commit's subject line. */
  summary(): Promise<string | null>;
  read(): Promise<ParsedFile[]>;
  /** Has somebody said, since the applied revision, that a large removal is intended? */
  allowsPrune(): Promise<boolean>;
}

export type Fetched =
  | { kind: "found"; revision: SourceRevision }
  /** It was read, but is not to be trusted: a bad signature, or a rewound branch. */
  | { kind: "refused"; revision: string; problem: Problem };

/** Where a controller finds desired state. What cannot be read throws a Fault. */
export interface Source {
  /** For people. It holds no credential. */
  name: string;
  /** What owns the database once this source is applied. A plain directory owns nothing. */
  owner: string | null;
  /** How to get past the prune guard, as a sentence. */
  pruneHint: string;
  fetch(head: Head, signal: AbortSignal): Promise<Fetched>;
  /** The files that the live generation came from, as far as they can still be had. */
  readApplied(head: Head): Promise<ParsedFile[]>;
}
