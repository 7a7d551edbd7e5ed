// The CODEOWNERS file that `toolgrant init` writes.

export const PLACEHOLDER_OWNER = "@REPLACE-ME/security";

interface Layout {
  /** The config directory's path from the repository's root. */
  path: string;
  owners: readonly string[] | undefined;
  /** The folder of each kind. */
  folders: readonly string[];
  gitea: boolean;
}

const EVERY_FILE = "# A manifest counts in any folder, so every file needs an owner, and so does CI.";
const TEAM_FOLDER = "# Once a Boundary covers a team's folder, give that folder to the team";

/** GitHub and GitLab take patterns as in .gitignore, and the last that matches a file decides. */
function globRules({ path, folders }: Layout, who: string): string[] {
  const root = path === "" ? "/" : `/${path.replaceAll(" ", "\\ ")}/`;
  const everything = path === "" ? ["*"] : [root, "/CODEOWNERS", "/.github/", "/.gitlab-ci.yml"];
  return [
    "# These rules bind only where the default branch requires a code owner's approval.",
    "",
    EVERY_FILE,
    ...everything.map((pattern) => `${pattern} ${who}`),
    "",
    ...folders.map((folder) => `${root}${folder}/ ${who}`),
    "",
    `${TEAM_FOLDER}:`,
    `# ${root}teams/support/ @acme/support`,
  ];
}

/** Gitea reads a line's own escapes first, so one in a regular expression needs two backslashes. */
function giteaPattern(path: string): string {
  return path.replace(/[.+*?()|[\]{}^$]/g, "\\\\$&").replace(/[ #]/g, "\\$&");
}

/** Gitea takes regular expressions, and asks the owners of every rule that matches. */
function giteaRules({ path }: Layout, who: string): string[] {
  const root = path === "" ? "" : `${giteaPattern(path)}/`;
  const everything = [`${root}.*`, ...(path === "" ? [] : ["CODEOWNERS", `${giteaPattern(".gitea")}/.*`])];
  return [
    "# Patterns are regular expressions. Gitea only asks the owners to review, and anybody with write access can approve in",
    "# their place. To prevent that, protect the default branch and restrict its approvals to the team that approves access.",
    "",
    EVERY_FILE,
    ...everything.map((pattern) => `${pattern} ${who}`),
    "",
    `${TEAM_FOLDER}. Every rule that matches counts,`,
    ...(path === ""
      ? ["# so put these in place of the first:", `# !teams/(support|payments)/.* ${who}`]
      : ["# so the first rule's owners are asked too:"]),
    `# ${root}teams/support/.* @acme/support`,
  ];
}

export function codeOwners(layout: Layout): string {
  const who = layout.owners?.join(" ") ?? PLACEHOLDER_OWNER;
  return [
    ...(layout.owners ? [] : [`# REPLACE ${PLACEHOLDER_OWNER} with the team that approves access.`]),
    ...(layout.gitea ? giteaRules : globRules)(layout, who),
    "",
  ].join("\n");
}
