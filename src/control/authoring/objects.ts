import type { Compiled } from "../../core/compile/compile.ts";
import type { Kind, Manifest } from "../../core/manifest/manifest.ts";
import type { Declared } from "../../core/manifest/parsed.ts";

export type OfKind<K extends Kind> = Declared<Extract<Manifest, { kind: K }>>;

/** The objects that are valid on their own, whether or not they agree with each other. */
export function objectsOf<K extends Kind>({ files }: Compiled, kind: K): OfKind<K>[] {
  return files.flatMap(({ objects }) =>
    objects.filter((object): object is OfKind<K> => object.manifest.kind === kind),
  );
}

export function namesOf(compiled: Compiled, kind: Kind): string[] {
  return objectsOf(compiled, kind).map(({ manifest }) => manifest.metadata.name);
}
