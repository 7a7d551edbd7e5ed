// Warns about a subject or group that lacks its Issuer's prefix, and so matches no token. API keys have bare names and
// are not in git, so a warning needs some sign that the name is not a key's.
import type { FieldPath } from "../manifest/diagnostics.ts";
import type { Grant } from "../manifest/manifest.ts";
import type { ParsedManifest } from "../manifest/parsed-file.ts";
import { issuerOfName, signInIssuers } from "../policy/claims.ts";
import { quoted } from "../text/escape.ts";
import { RESERVED_ISSUER_NAMES } from "./callers.ts";
import { ceilingsAsGrants } from "./grants.ts";
import type { ManifestRegistry } from "./registry.ts";
import type { DiagnosticReport } from "./report.ts";

/** A field of a manifest that lists callers. */
interface NameList {
  object: ParsedManifest;
  path: FieldPath;
  names: readonly string[];
  areSubjects: boolean;
  /** An Issuer of its callers, if the manifests rule out API keys here. */
  onlyFrom: string | undefined;
}

function subjectsAndGroups(
  object: ParsedManifest,
  path: FieldPath,
  { subjects = [], groups = [] }: { subjects?: string[]; groups?: string[] },
  onlyFrom: string | undefined,
): NameList[] {
  return [
    { object, path: [...path, "subjects"], names: subjects, areSubjects: true, onlyFrom },
    { object, path: [...path, "groups"], names: groups, areSubjects: false, onlyFrom },
  ];
}

function nameLists(registry: ManifestRegistry): NameList[] {
  const projects = new Map(registry.all("Project").map(({ manifest }) => [manifest.metadata.name, manifest]));
  function dispatchersIssuer({ project = "", roles }: Grant["spec"]["to"]): string | undefined {
    const issuers = Object.entries(projects.get(project)?.spec.roles ?? {})
      .filter(([name]) => roles?.includes(name) ?? true)
      .map(([, { startedBy }]) => startedBy?.issuers?.[0]);
    return issuers.includes(undefined) ? undefined : issuers[0];
  }
  const other = { areSubjects: false, onlyFrom: undefined };
  return [
    ...[...registry.all("Grant"), ...registry.all("Boundary").flatMap(ceilingsAsGrants)].flatMap((object) => {
      const { to, approval, onRequest } = object.manifest.spec;
      return [
        ...subjectsAndGroups(object, ["spec", "to"], to, dispatchersIssuer(to)),
        { object, path: ["spec", "approval", "by"], names: approval?.by ?? [], ...other },
        { object, path: ["spec", "onRequest", "by"], names: onRequest?.by ?? [], ...other },
      ];
    }),
    ...registry
      .all("Project")
      .flatMap((object) =>
        Object.entries(object.manifest.spec.roles).flatMap(([role, { startedBy = {} }]) =>
          subjectsAndGroups(object, ["spec", "roles", role, "startedBy"], startedBy, startedBy.issuers?.[0]),
        ),
      ),
    ...registry.all("Connector").flatMap((object) =>
      Object.entries(object.manifest.spec.providers ?? {}).map(([id, { groups = [] }]) => ({
        object,
        path: ["spec", "providers", id, "groups"],
        names: groups,
        ...other,
      })),
    ),
  ];
}

/** A Test whose caller has a key's subject shows that its author has keys in mind. */
function namesOfTestedKeys(registry: ManifestRegistry): Set<string> {
  return new Set(
    registry.all("Test").flatMap(({ manifest }) => {
      const { subject, groups = [] } = manifest.spec.caller;
      return subject === undefined || subject.includes(":") ? [] : [subject, ...groups];
    }),
  );
}

export function checkCallerNames(registry: ManifestRegistry, report: DiagnosticReport): void {
  const issuers = registry.all("Issuer").map(({ manifest }) => manifest);
  const likeliest = signInIssuers(issuers)[0];
  if (likeliest === undefined) return;
  // An Issuer of CI jobs is no sign that people do not use keys.
  const isForPeople = likeliest.spec.repositoryClaim === undefined;
  const prefixes = new Set([...RESERVED_ISSUER_NAMES, ...issuers.map(({ metadata }) => metadata.name)]);
  const hasPrefix = (name: string): boolean => prefixes.has(issuerOfName(name) ?? "");
  const lists = nameLists(registry);
  const prefixed = lists.flatMap(({ names }) => names.filter(hasPrefix));
  const keyNames = namesOfTestedKeys(registry);

  for (const { object, path, names, areSubjects, onlyFrom } of lists) {
    const alsoPrefixed = new Set(names.filter(hasPrefix).map((name) => name.slice(name.indexOf(":") + 1)));
    for (const name of names.filter((one) => !hasPrefix(one))) {
      const cannotBeKey = onlyFrom !== undefined || (areSubjects && name.includes(":"));
      // Where people are named with their prefix, a bare subject such as ci-bot is most likely a service's key.
      const isLikelyService = areSubjects && prefixed.length > 0 && !name.includes("@");
      if (!cannotBeKey && (!isForPeople || isLikelyService || keyNames.has(name) || alsoPrefixed.has(name)))
        continue;
      const issuer = onlyFrom ?? likeliest.metadata.name;
      const rule = `The subjects and groups of Issuer ${quoted(issuer)} begin with its name, as in ${quoted(`${issuer}:${name}`)}.`;
      const message = cannotBeKey
        ? `${quoted(name)} matches nobody here. ${rule}`
        : `${quoted(name)} matches only API keys. ${rule} If keys are meant, add a Test with such a key as its caller.`;
      report.warning(object, [...path, name], "no_issuer_prefix", message);
    }
  }
}
