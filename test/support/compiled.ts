import { compile } from "../../src/core/compile/compile.ts";
import { parseManifestFile } from "../../src/core/manifest/parse.ts";
import { loadProfile } from "../../src/io/files/profile.ts";
import { readSettings } from "../../src/io/settings.ts";
import { toFiles } from "./manifests.ts";

/** The shipped templates, and not strict. */
export const PROFILE = loadProfile(readSettings({}));

/** Compiles `{ "a.yaml": text }`, valid or not. */
export function compileFiles(files: Record<string, string>, profile = PROFILE) {
  return compile(
    Object.entries(files).map(([file, text]) => parseManifestFile(file, Buffer.from(text))),
    profile,
  );
}

/** Compiles manifests as a person would write them, one file each, and throws if they are invalid. */
export function compiled(...manifests) {
  const result = compileFiles(toFiles(...manifests));
  if (result.valid) return result;
  throw new Error(
    result.diagnostics.map(({ file, line, message }) => `${file}:${line} ${message}`).join("\n"),
  );
}
