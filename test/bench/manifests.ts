import { boundary, connector, grant, review, toFiles } from "../support/manifests.ts";

export const keysOf = (prefix) => ({ key: { glob: [`${prefix}-*`] } });
export const readsOf = (prefix) => grant("reads", { arguments: keysOf(prefix) });

/** The three manifests that let the group payments read its own issues. */
export function trackerFiles(upstream) {
  const url = `${upstream.url}/mcp`;
  const auth = { type: "bearer", secret: { env: "TRACKER" } };
  return toFiles(connector("tracker", { url, auth }), review("tracker", { url }), readsOf("PAY"));
}

/** Grants of the same tool to other teams: a file each, of about 300 bytes. */
export function teamFiles(amount) {
  const one = grant("team-NUMBER", {
    tools: ["get_issue", "list_comments"],
    arguments: keysOf("TNUMBER"),
    to: { groups: ["team-NUMBER"] },
  });
  one.metadata.description = "Team NUMBER reads its own issues.";
  const [file] = Object.entries(toFiles(one));
  return Object.fromEntries(
    Array.from({ length: amount }, (_, n) => file.map((text) => text.replaceAll("NUMBER", n))),
  );
}

const BOUNDARIES = 200;

/**
 * The same Grants, spread over the folders of 200 teams. With `bounded`, each folder has a Boundary with three ceilings,
 * of which only the last fits its Grants.
 */
export function teamFolders(amount: number, bounded: boolean) {
  const files = Object.values(teamFiles(amount)).map((text, n) => [
    `teams/t${n % BOUNDARIES}/team-${n}.yaml`,
    text,
  ]);
  const boundaries = Array.from({ length: bounded ? BOUNDARIES : 0 }, (_, team) => {
    const groups = files.flatMap((_file, n) => (n % BOUNDARIES === team ? `team-${n}` : []));
    const reads = {
      tools: ["get_issue", "list_comments"],
      arguments: { key: { glob: ["T*"] } },
      to: { groups },
    };
    const writes = { tools: ["create_issue"], approval: { by: ["leads"] } };
    return boundary(`t${team}`, writes, { ...reads, arguments: keysOf("OPS") }, reads);
  });
  return { ...Object.fromEntries(files), ...toFiles(...boundaries) };
}
