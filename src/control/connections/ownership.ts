// Whose a connection is, and where they manage it.
import { digestOf } from "../../core/digest.ts";
import type { Settings } from "../../io/settings.ts";
import type { Actor } from "../identity/actor.ts";

/**
 * An Issuer's qualified subject, or one API key. A root run has its dispatcher's owner. A child run has none, and nor has
 * the administrator who opens the database.
 */
export function connectionOwnerOf({ issuer, qualifiedSubject, keyId, run }: Actor): string | undefined {
  if (run && run.lineage.length > 1) return undefined;
  // A sign-in has a `keyId` too, and a person's connections outlast it.
  return issuer === undefined ? keyId : qualifiedSubject;
}

/**
 * The id of a connection's tokens, which is also their encryption context. So no other caller finds them, and no edit of
 * a row hands them to another person or server.
 */
export function connectionTokensId(binding: string, owner: string): string {
  return digestOf(["connection", binding, owner]);
}

/** A page of the console, which is always at the root of the server's origin. */
export function consoleUrl({ publicUrl }: Pick<Settings, "publicUrl">, path: string): string | undefined {
  return publicUrl && new URL(path, publicUrl).href;
}

/** The page on which a person links their account. It is the same for everybody, so it holds no secret. */
export function connectionPageUrl(settings: Settings, connector: string): string | undefined {
  return consoleUrl(settings, `/connections/${connector}`);
}
