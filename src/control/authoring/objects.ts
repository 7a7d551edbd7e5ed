// Finds objects as they are written in the files, before templates are applied. An edit must start from
// these.
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { isTeamKind } from "../../core/compile/teams.ts";
import type { Kind, Manifest, Review } from "../../core/manifest/manifest.ts";
import type { ParsedManifest } from "../../core/manifest/parsed-file.ts";

export type DeclaredOfKind<K extends Kind> = ParsedManifest<Extract<Manifest, { kind: K }>>;

/**
 * The objects that are valid on their own, whether or not they agree with each other. What a team may not write in its
 * folder is left out, so that its Review or Connector never stands in for the real one.
 */
export function allWrittenObjects({ files, teams }: CompiledConfig): ParsedManifest[] {
  return files.flatMap(({ file, objects }) =>
    teams.folderOf(file) === undefined ? objects : objects.filter(({ manifest }) => isTeamKind(manifest)),
  );
}

export function writtenObjects<K extends Kind>(config: CompiledConfig, kind: K): DeclaredOfKind<K>[] {
  return allWrittenObjects(config).filter(
    (object): object is DeclaredOfKind<K> => object.manifest.kind === kind,
  );
}

export function writtenNames(config: CompiledConfig, kind: Kind): string[] {
  return writtenObjects(config, kind).map(({ manifest }) => manifest.metadata.name);
}

export function findWrittenObject<K extends Kind>(
  config: CompiledConfig,
  kind: K,
  name: string,
): DeclaredOfKind<K> | undefined {
  return writtenObjects(config, kind).find(({ manifest }) => manifest.metadata.name === name);
}

export function reviewOfConnector(
  config: CompiledConfig,
  connector: string,
): DeclaredOfKind<"Review"> | undefined {
  return writtenObjects(config, "Review").find(({ manifest }) => manifest.spec.connector === connector);
}

export function grantsOfReview(config: CompiledConfig, review: Review): DeclaredOfKind<"Grant">[] {
  return writtenObjects(config, "Grant").filter(
    ({ manifest }) => manifest.spec.review === review.metadata.name,
  );
}
