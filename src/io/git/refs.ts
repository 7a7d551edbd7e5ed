// Resolves a name that a person typed. git silently prefers a tag to a branch of the same name, and whoever may
// push a tag need not be trusted with the branch.
import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import type { Git } from "./git.ts";
import { resolveObjectId } from "./objects.ts";

const FULL_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/i;
const SHORT_ID = /^[0-9a-f]{4,63}$/i;

/** The refs and the abbreviated commits that `name` could stand for. */
async function meaningsOf(git: Git, name: string): Promise<string[]> {
  const refs = (await git.text(["for-each-ref", "--format=%(refname)"])).split("\n");
  const places = ["refs", "refs/tags", "refs/heads", "refs/remotes"];
  const wanted = [...places.map((place) => `${place}/${name}`), `refs/remotes/${name}/HEAD`];
  const found = refs.filter((ref) => wanted.includes(ref));
  // A checkout in CI often has the branch only as a remote's.
  if (found.includes(`refs/tags/${name}`) && !found.includes(`refs/heads/${name}`))
    found.push(...refs.filter((ref) => /^refs\/remotes\/[^/]+\/(.+)$/.exec(ref)?.[1] === name));
  if (found.length === 0 || !SHORT_ID.test(name)) return found;
  const ids = (await git.text(["rev-parse", `--disambiguate=${name}`])).split("\n").filter(Boolean);
  return [...found, ...ids];
}

/**
 * The commit that a revision such as `main` or `origin/main~2` names, or undefined if there is none. Throws if its
 * name could mean two different commits.
 */
export async function resolveRevision(git: Git, revision: string): Promise<string | undefined> {
  const resolve = (name: string): Promise<string | undefined> =>
    resolveObjectId(git, `${name}^{commit}`, "commit");
  const [name = ""] = revision.split(/[~^:]|@\{/);
  // git takes these literally, whatever refs there are.
  if (name === "HEAD" || name === "FETCH_HEAD" || FULL_ID.test(name)) return resolve(revision);
  if (name.startsWith("refs/")) {
    const exists = await git.text(["show-ref", "--verify", name]).catch(() => "");
    return exists ? resolve(revision) : undefined;
  }

  const meanings = new Map<string, string>();
  for (const meaning of await meaningsOf(git, name)) {
    const commit = await resolve(meaning);
    if (commit !== undefined) meanings.set(meaning, commit);
  }
  if (new Set(meanings.values()).size < 2) return resolve(revision);
  throw new Fault(
    "ambiguous_ref",
    `${quoted(name)} is ambiguous: ${[...meanings.keys()].map((one) => quoted(one)).join(" and ")} are different commits.`,
    "Give the full name of the one that you mean.",
  );
}
