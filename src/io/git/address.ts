import { resolve } from "node:path";

/** A repository as the operator named it. */
export interface Address {
  /** For git only: it may hold a credential. */
  url: string;
  /** The same for every way of giving the credential. */
  name: string;
  /** Removes that credential from what git said. */
  redact(text: string): string;
}

/** As git decides it: a colon before any slash makes a URL, or ssh's `host:path`. */
const REMOTE = /^[^/]+:/;
/** The second form is a password with an unescaped slash, which git will refuse but must not print. */
const USER_INFO = /^([a-z][a-z0-9+.-]*:\/\/)([^/]*|[^/:@[]+:(?!\d+\/).*)@/i;

export function repositoryAt(repo: string, base: string): Address {
  const url = REMOTE.test(repo) ? repo : resolve(base, repo);
  const userInfo = USER_INFO.exec(url)?.[2] ?? "";
  // A token may stand in the user's place. Short parts are names such as "git".
  const secrets = userInfo.split(/[:@/]/).filter((part) => part.length >= 8);
  return {
    url,
    name: url.replace(USER_INFO, "$1").replace(/(?<=.)\/+$/, ""),
    redact: (text) =>
      [...(userInfo ? [`${userInfo}@`] : []), ...secrets].reduce(
        (rest, one) => rest.replaceAll(one, ""),
        text,
      ),
  };
}
