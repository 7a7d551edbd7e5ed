// Finds objects as they are written in the files, before templates are applied. An edit must start from
// these.
import type { Compiled } from "../../core/compile/compile.ts";
import type { Kind, Manifest, Review } from "../../core/manifest/manifest.ts";
import type { Declared } from "../../core/manifest/parsed.ts";

export type DeclaredOfKind<K extends Kind> = Declared<Extract<Manifest, { kind: K }>>;

/** The objects that are valid on their own, whether or not they agree with each other. */
export function writtenObjects<K extends Kind>({ files }: Compiled, kind: K): DeclaredOfKind<K>[] {
  return files.flatMap(({ objects }) =>
    objects.filter((object): object is DeclaredOfKind<K> => object.manifest.kind === kind),
  );
}

export function writtenNames(config: Compiled, kind: Kind): string[] {
  return writtenObjects(config, kind).map(({ manifest }) => manifest.metadata.name);
}

export function lookUp<K extends Kind>(
  config: Compiled,
  kind: K,
  name: string,
): DeclaredOfKind<K> | undefined {
  return writtenObjects(config, kind).find(({ manifest }) => manifest.metadata.name === name);
}

export function reviewOf(config: Compiled, connector: string): DeclaredOfKind<"Review"> | undefined {
  return writtenObjects(config, "Review").find(({ manifest }) => manifest.spec.connector === connector);
}

export function grantsOf(config: Compiled, review: Review): DeclaredOfKind<"Grant">[] {
  return writtenObjects(config, "Grant").filter(
    ({ manifest }) => manifest.spec.review === review.metadata.name,
  );
}
