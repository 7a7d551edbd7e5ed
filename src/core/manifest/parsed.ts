import type { Grant, Manifest, Placed } from "./manifest.ts";

interface Location {
  /** Relative to the config directory, with forward slashes. */
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends Location {
  severity: "error" | "warning";
  code: string;
  /** What is wrong and what to do. It quotes no source line, which could hold a pasted token. */
  message: string;
}

export interface Declared<M extends Manifest = Manifest> extends Placed<M> {
  /**
   * Where a field of the normalised manifest was written, or else its nearest ancestor. A list item is
   * found by its index as written, or by its text or `name`: `["spec", "tools", "get_issue"]`.
   */
  locate(path: readonly (string | number)[]): Location;
}

export interface ParsedFile {
  file: string;
  /** The documents that are valid on their own. */
  objects: Declared[];
  /** The `keyOf` of each document that has errors but whose kind and name could be read. */
  broken: string[];
  /** Those of them that are Connectors and plainly say that they are off. */
  switchedOff?: string[];
  /** What broken Grants say of their Review and tools, so that mistakes there come in the same run. */
  partial?: Declared<Grant>[];
  /** Part of the file could not be read, so it may declare more than is listed here. */
  opaque: boolean;
  diagnostics: Diagnostic[];
}
