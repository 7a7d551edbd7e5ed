import type { FieldPath } from "../manifest/diagnostics.ts";
import { type Kind, type Manifest, manifestKey } from "../manifest/manifest.ts";
import type { ParsedFile, ParsedManifest } from "../manifest/parsed-file.ts";
import { quoted } from "../text/escape.ts";
import { type DiagnosticReport, fileAndLine } from "./report.ts";

type ParsedOfKind<K extends Kind> = ParsedManifest<Extract<Manifest, { kind: K }>>;

export interface ManifestRegistry {
  /** The first declaration of each kind and name. */
  objects: ParsedManifest[];
  all<K extends Kind>(kind: K): ParsedOfKind<K>[];
  /**
   * Looks up the object that `from` refers to at `path`. A missing object is reported, unless another error
   * (a broken document, a duplicate name or an unreadable file) may be the cause.
   */
  resolve<K extends Kind>(
    kind: K,
    name: string,
    from: ParsedManifest,
    path: FieldPath,
  ): ParsedOfKind<K> | undefined;
}

const HINTS: Partial<Record<Kind, (name: string) => string>> = {
  Connector: (name) => ` Add it with "toolgrant connect ${name} --url URL".`,
  Review: (name) => ` Write it with "toolgrant review ${name}".`,
};

/** Indexes the objects of `files` by kind and name. Of two with one name, the later in `declared` gets an error. */
export function createRegistry(
  files: readonly ParsedFile[],
  declared: readonly ParsedManifest[],
  report: DiagnosticReport,
): ManifestRegistry {
  const byKind = new Map<Kind, Map<string, ParsedManifest>>();
  const objects: ParsedManifest[] = [];
  const keysWithErrors = new Set(files.flatMap((file) => file.broken));
  const incomplete = files.some((file) => file.incomplete);

  for (const object of declared) {
    const { kind, metadata } = object.manifest;
    const byName = byKind.get(kind) ?? new Map<string, ParsedManifest>();
    byKind.set(kind, byName);
    const first = byName.get(metadata.name);
    if (first === undefined) {
      byName.set(metadata.name, object);
      objects.push(object);
      continue;
    }
    keysWithErrors.add(manifestKey(object.manifest));
    const message = `${kind} ${quoted(metadata.name)} is declared in both ${fileAndLine(first)} and ${fileAndLine(object)}. Rename or remove one.`;
    report.error(object, ["metadata", "name"], "duplicate_name", message);
  }

  return {
    objects,
    all: <K extends Kind>(kind: K) => [...(byKind.get(kind)?.values() ?? [])] as ParsedOfKind<K>[],
    resolve<K extends Kind>(kind: K, name: string, from: ParsedManifest, path: FieldPath) {
      if (keysWithErrors.has(`${kind}/${name}`)) return undefined;
      const found = byKind.get(kind)?.get(name);
      if (found === undefined && !incomplete) {
        const advice =
          report.suggest(name, () => byKind.get(kind)?.keys() ?? []) || (HINTS[kind]?.(name) ?? "");
        report.error(
          from,
          path,
          `unknown_${kind.toLowerCase()}`,
          `There is no ${kind} ${quoted(name)}.${advice}`,
        );
      }
      return found as ParsedOfKind<K> | undefined;
    },
  };
}
