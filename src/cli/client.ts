import { Fault } from "../core/fault.ts";
import type { Settings } from "../io/settings.ts";
import type { CallOperation, LocalAccess, LocalOptions } from "./local-client.ts";
import { findRemote, type Remote } from "./remote.ts";

/** How commands reach live state: by running operations, on a server or directly on the database. */
export interface OperationsClient {
  call: CallOperation;
  /** Direct access, for work that no server offers, such as `apply`. Reading it throws if a server is in use. */
  readonly local: LocalAccess;
  close(): Promise<void>;
}

function needsDatabaseFault({ url, home }: Settings, remote: Remote): Fault {
  const why = url === undefined ? `you are signed in to ${remote.url}` : "TOOLGRANT_URL names a server";
  const remedy =
    url === undefined
      ? `Set TOOLGRANT_DATABASE_URL, or run \`toolgrant signout\` to use the embedded database in ${home}.`
      : "Unset TOOLGRANT_URL, and run it where the database is.";
  return new Fault(
    "needs_database",
    `This needs the database itself, and ${why}.`,
    `${remedy} A server's manifests change only through git.`,
  );
}

async function openRemote(settings: Settings, remote: Remote): Promise<OperationsClient> {
  const { createClient } = await import("../sdk/index.ts");
  return {
    call: (name, input, signal) =>
      remote.withToken((token) => createClient({ url: remote.url, token }).invoke(name, input, { signal })),
    get local(): never {
      throw needsDatabaseFault(settings, remote);
    },
    close: async () => {},
  };
}

/** Loads the code of only one kind of client: the local one brings in every operation and the database. */
export async function openClient(
  settings: Settings,
  options: LocalOptions & { serves?: true },
): Promise<OperationsClient> {
  const remote = options.serves ? undefined : findRemote(settings);
  if (remote) return openRemote(settings, remote);
  return (await import("./local-client.ts")).openLocal(settings, options);
}
