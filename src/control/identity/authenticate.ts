import { LRUCache } from "lru-cache";
import type { Queryable } from "../../io/postgres/database.ts";
import { activeKeysByHash } from "../../io/postgres/tables/keys.ts";
import { batched } from "../batched.ts";
import type { Actor } from "./actor.ts";
import { hashToken, isToken } from "./tokens.ts";

export interface Authenticator {
  /** May answer from memory: a key's subject and groups never change, and admission checks that it holds. */
  identify(token: string): Promise<Actor | undefined>;
  /** Call it when a key has been found expired or revoked. */
  forget(keyId: string | undefined): void;
}

export function createAuthenticator(db: Queryable): Authenticator {
  const known = new LRUCache<string, Actor>({ max: 10_000 });
  const lookUp = batched(async (hashes: string[]) => {
    const keys = new Map((await activeKeysByHash(db, hashes)).map((key) => [key.hash, key]));
    return hashes.map((hash) => keys.get(hash));
  });

  return {
    async identify(token) {
      if (!isToken(token)) return undefined;
      const hash = hashToken(token);
      const remembered = known.get(hash);
      if (remembered) return remembered;
      const key = await lookUp(hash);
      if (key === undefined) return undefined;
      const actor = { subject: key.subject, groups: key.groups, admin: key.admin, keyId: key.id };
      known.set(hash, actor);
      return actor;
    },
    forget(keyId) {
      for (const [hash, actor] of known.entries()) if (actor.keyId === keyId) return void known.delete(hash);
    },
  };
}
