// What a receipt calls the program that made a call. Each name is the program's own word, so it proves nothing.
import { CLIENT_INFO_META_KEY } from "@modelcontextprotocol/server";
import { type JsonObject, objectOrEmpty } from "../../core/json.ts";
import type { RequestContext } from "./message.ts";

function nameInMeta(meta: JsonObject): string | undefined {
  const { name, version } = objectOrEmpty(meta[CLIENT_INFO_META_KEY]);
  if (typeof name !== "string" || name === "") return undefined;
  return typeof version === "string" && version !== "" ? `${name}/${version}` : name;
}

/**
 * Before 2026 a client sends its `clientInfo` only in `initialize`. Without sessions, nothing says which `initialize` a call
 * follows. `User-Agent` comes last, since it often names only an HTTP library.
 */
export function clientName({ identity, incoming }: RequestContext, meta: JsonObject): string | undefined {
  return nameInMeta(meta) || identity.signIn?.client || incoming.headers["user-agent"] || undefined;
}
