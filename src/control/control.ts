import type { ParsedFile } from "../core/manifest/parsed-file.ts";
import type { Forge } from "../io/forge/forge.ts";
import type { GuardedFetch } from "../io/http/fetch.ts";
import type { NetworkGuard } from "../io/http/guard.ts";
import type { Upstreams } from "../io/mcp/upstreams.ts";
import { type Database, MAX_CONNECTIONS } from "../io/postgres/database.ts";
import { type Keyring, openKeyring } from "../io/secrets/keyring.ts";
import type { Settings } from "../io/settings.ts";
import { createStateCache, type StateCache } from "./state/live.ts";

/** What every use case is handed. */
export interface Control {
  db: Database;
  /**
   * The same database with the connections that `db` may not use. It is only for the short queries that every call
   * waits for, which therefore never queue behind other work.
   */
  callDb: Database;
  settings: Settings;
  keyring: Keyring;
  states: StateCache;
  /** Loaded on first use: most commands never talk to an upstream. */
  upstreams(): Promise<Upstreams>;
  /**
   * For every other outbound request, such as to an identity provider. It passes the network guard, which is
   * loaded on first use.
   */
  fetch: GuardedFetch;
  /** Connectors whose server has announced a new tool list, and when, by `performance.now()`. */
  announcedChanges: Map<string, number>;
  /** Set on a controller: the configuration that it follows, from which proposals start. */
  workspace?: Workspace | undefined;
  /** Set on a controller with `--forge`. */
  forge?: Forge | undefined;
  close(): Promise<void>;
}

export interface PublishedBranch {
  branch: string;
  commit: string;
  pullRequestUrl: string | null;
  /** Given if there is a forge. */
  pullRequest?: { number: number | null; problem: string | null };
}

/** The configuration that a proposal starts from. */
export interface ProposalBase {
  files: ParsedFile[];
  /** The commit that the files are from, if there is a repository. */
  commit?: string;
  /** A file's text; "" if there is none. */
  readFile(file: string): Promise<string>;
  /** Commits these texts to a new branch. "" deletes a file. Absent if there is no repository. */
  publish?(files: Map<string, string>, commit: { topic: string; message: string }): Promise<PublishedBranch>;
}

/** Where a server finds the configuration that it follows, to propose changes to it. See proposals/. */
export interface Workspace {
  /** The config directory, if the server follows one. No secret may be read from inside it. */
  dir?: string;
  open(): Promise<ProposalBase>;
  close(): Promise<void>;
}

const RESERVED_CONNECTIONS = 3;

export function createControl(db: Database, settings: Settings): Control {
  const announcedChanges = new Map<string, number>();
  const onListChanged = (connector: string): void => void announcedChanges.set(connector, performance.now());
  let upstreams: Promise<Upstreams> | undefined;
  let guard: Promise<NetworkGuard> | undefined;
  return {
    db: db.limitedTo(MAX_CONNECTIONS - RESERVED_CONNECTIONS),
    callDb: db,
    settings,
    keyring: openKeyring(settings),
    states: createStateCache(db, settings.strict),
    announcedChanges,
    upstreams() {
      upstreams ??= import("../io/mcp/upstreams.ts").then(({ createUpstreams }) =>
        createUpstreams(settings, { onListChanged }),
      );
      return upstreams;
    },
    async fetch(url, options) {
      guard ??= import("../io/http/guard.ts").then(({ createGuard }) => createGuard(settings));
      const [opened, { guardedFetch }] = await Promise.all([guard, import("../io/http/fetch.ts")]);
      return guardedFetch(opened)(url, options);
    },
    async close() {
      for (const lazy of [upstreams, guard]) {
        await lazy?.then(
          (opened) => opened.close(),
          () => undefined,
        );
      }
      await db.close();
    },
  };
}
