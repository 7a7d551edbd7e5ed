import { Fault } from "../core/fault.ts";
import type { Settings } from "../io/settings.ts";
import type { CallOperation, LocalAccess, LocalOptions } from "./local-client.ts";

/** How commands reach live state: by running operations, on a server or directly on the database. */
export interface OperationsClient {
  call: CallOperation;
  /**
   * Direct access, for work that no server offers, such as `apply`. Reading it throws if TOOLGRANT_URL is in
   * use.
   */
  readonly local: LocalAccess;
  close(): Promise<void>;
}

/** The token for the server at TOOLGRANT_URL. */
export function requireToken({ token }: Settings): string {
  if (token !== undefined) return token.trim();
  throw new Fault(
    "unauthorized",
    "TOOLGRANT_URL is set, but TOOLGRANT_TOKEN is not.",
    "Set it to a key. The first is made where the database is: `toolgrant key create --subject NAME --admin`.",
  );
}

async function openRemote(settings: Settings): Promise<OperationsClient> {
  const { createClient } = await import("../sdk/index.ts");
  return {
    call: createClient({ url: settings.url, token: () => requireToken(settings) }).invoke,
    get local(): never {
      throw new Fault(
        "needs_database",
        "This needs the database itself, and TOOLGRANT_URL names a server.",
        "Unset TOOLGRANT_URL, and run it where the database is. A server's manifests change only through git.",
      );
    },
    close: async () => {},
  };
}

/** Loads the code of only one kind of client: the local one brings in every operation and the database. */
export async function openClient(
  settings: Settings,
  options: LocalOptions & { serves?: true },
): Promise<OperationsClient> {
  if (settings.url !== undefined && !options.serves) return openRemote(settings);
  return (await import("./local-client.ts")).openLocal(settings, options);
}
