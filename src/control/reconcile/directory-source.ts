import { digestOf } from "../../core/digest.ts";
import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import { openConfigDirectory } from "../../io/files/directory.ts";
import type { ConfigSource } from "./source.ts";

function directoryDigest(files: readonly ParsedFile[]): string {
  return digestOf(
    files.map(({ file, objects, diagnostics }) => [
      file,
      objects.map(({ digest, line }) => `${digest} ${line}`),
      diagnostics.map(({ code, line }) => `${code} ${line}`),
    ]),
  );
}

export function directorySource(dir: string): ConfigSource {
  const directory = openConfigDirectory(dir);
  return {
    name: dir,
    owner: null,
    pruneHint: "If that is intended, run `toolgrant apply --allow-prune` in the directory.",
    async fetch() {
      const files = await directory.read();
      const revision = {
        id: directoryDigest(files),
        describe: async () => ({ summary: null }),
        read: async () => files,
        allowsPrune: async () => false,
      };
      return { kind: "found", revision };
    },
    readApplied: () => directory.read(),
  };
}
