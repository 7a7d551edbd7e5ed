// Where a repository is in its forge's API, from the git URL and the operator's settings.
import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import { splitRemote } from "../git/remote.ts";
import { parseServiceUrl } from "../http/service-url.ts";
import type { Settings } from "../settings.ts";

export type ForgeKind = "github" | "gitlab" | "gitea";

export interface ForgeAddress {
  kind: ForgeKind;
  /** The root of the API, with no slash at its end. */
  api: string;
  /** `owner/name`. On GitLab the owner may be a path of groups. */
  repository: string;
}

const EXAMPLE_URL = "https://git.acme.example";
const API_PATHS = { github: "/api/v3", gitlab: "/api/v4", gitea: "/api/v1" };

/** Public services, by the host of a git URL. GitHub and GitLab have another name for ssh on port 443. */
const PUBLIC_HOSTS = {
  github: /^(?:ssh\.|www\.)?(github\.com|[a-z0-9-]+\.ghe\.com)$/,
  gitlab: /^(?:altssh\.|www\.)?(gitlab\.com)$/,
  gitea: /^(codeberg\.org|gitea\.com)$/,
};

/** A self-hosted forge is never guessed, so that its token goes only where the operator has said. */
function publicSite(kind: ForgeKind, host: string): string {
  const site = PUBLIC_HOSTS[kind].exec(host)?.[1];
  if (site !== undefined) return `https://${site}`;
  throw new Fault(
    "invalid_setting",
    `--forge ${kind} needs TOOLGRANT_FORGE_URL for a repository on ${host ? quoted(host) : "this machine"}.`,
    `Set it to the forge's address, such as ${EXAMPLE_URL}.`,
  );
}

function apiRoot(kind: ForgeKind, site: URL): string {
  const hosted = kind === "github" && PUBLIC_HOSTS.github.exec(site.hostname.replace(/^api\./, ""))?.[1];
  return hosted ? `https://api.${hosted}` : site.href.replace(/\/$/, "") + API_PATHS[kind];
}

/** `remote` is the git URL without its credential. */
export function forgeAddress(
  kind: ForgeKind,
  remote: string,
  { forgeUrl, allowHttp }: Pick<Settings, "forgeUrl" | "allowHttp">,
): ForgeAddress {
  const parts = splitRemote(remote);
  const site = new URL(
    forgeUrl === undefined
      ? publicSite(kind, parts?.host ?? "")
      : parseServiceUrl("TOOLGRANT_FORGE_URL", forgeUrl, EXAMPLE_URL, allowHttp),
  );
  site.pathname = site.pathname.replace(new RegExp(`${API_PATHS[kind]}$`), "");

  // A forge that is served under a path has that path in its HTTP git URLs, but not in those for ssh.
  const path = `/${parts?.path ?? remote.replace(/\.git$/, "")}`;
  const isUnderSite = /^https?:/.test(remote) && path.startsWith(`${site.pathname}/`);
  const segments = path.slice(isUnderSite ? site.pathname.length : 0).match(/[^/]+/g) ?? [];
  const names = kind === "gitlab" && parts ? segments : segments.slice(-2);
  if (names.length >= 2 && names.every((name) => /^(?!\.\.?$)[\w.+-]+$/.test(name)))
    return { kind, api: apiRoot(kind, site), repository: names.join("/") };
  throw new Fault(
    "invalid_input",
    `${quoted(remote)} does not name a repository on a forge.`,
    "With --forge, give --repo a URL that ends in OWNER/NAME.",
  );
}
