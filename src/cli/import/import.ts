import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { writtenObjects } from "../../control/authoring/objects.ts";
import { codeOf } from "../../core/fault.ts";
import { IS_TOOLGRANT, readCandidate } from "../../core/import/candidate.ts";
import { invalidSettings } from "../../core/import/parse.ts";
import { type ClientSettings, readClientSettings } from "../../core/import/settings.ts";
import { createSecretFiles } from "../../io/secrets/secret-files.ts";
import { loadConfig } from "../authoring/config.ts";
import { writeConfigFiles } from "../authoring/files.ts";
import type { Cli } from "../context.ts";
import { DEFAULT_LISTEN } from "../flags.ts";
import { findRemote } from "../remote.ts";
import { createStager, type EntryResult } from "./stage.ts";
import { importView, noteFollowUps } from "./view.ts";

/** `~/.claude.json` also holds history, and can be large. */
const MAX_FILE_BYTES = 32 * 2 ** 20;

async function readSettingsFile(cwd: string, file: string): Promise<ClientSettings> {
  const path = resolve(cwd, file);
  const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch((error: unknown) => {
    const hint = "Give the path of a settings file, from the working directory.";
    throw invalidSettings(file, `cannot be read (${codeOf(error)}).`, hint);
  });
  if (bytes.length <= MAX_FILE_BYTES) return readClientSettings(file, path, bytes);
  const problem = `is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`;
  throw invalidSettings(file, problem, "Copy its MCP servers into a file of their own, and import that.");
}

export async function importCommand(cli: Cli, file: string): Promise<void> {
  const settings = await readSettingsFile(cli.host.cwd, file);
  const config = await loadConfig(cli);
  const serverUrl = cli.settings.publicUrl ?? findRemote(cli.settings)?.url;
  const endpoint = serverUrl && `${serverUrl}/mcp`;

  const stage = createStager(cli, config);
  const results: EntryResult[] = [];
  for (const entry of settings.entries) {
    const candidate = readCandidate(entry, settings.client, endpoint);
    const outcome =
      "skip" in candidate ? { ...candidate, replaced: candidate === IS_TOOLGRANT } : await stage(candidate);
    results.push({ entry: entry.name, ...outcome });
  }

  // The secrets go first, so that a run which fails half way is finished by the next.
  const imported = results.flatMap((result) => ("skip" in result ? [] : result));
  const secrets = new Map(imported.flatMap(({ secretFiles }) => [...secretFiles]));
  await createSecretFiles(secrets, cli.settings.secretsDir, cli.dir);
  await writeConfigFiles(cli.dir, new Map(imported.flatMap(({ files }) => [...files])));

  const signIn = writtenObjects(config, "Issuer").some(({ manifest }) => manifest.spec.signIn !== undefined);
  const skipped = results.flatMap((one) => ("skip" in one ? { name: one.entry, reason: one.skip } : []));
  cli.print({ connectors: imported.map(({ name }) => name), skipped }, () =>
    importView({ file, settings, results, signIn, endpoint: endpoint ?? `http://${DEFAULT_LISTEN}/mcp` }),
  );
  noteFollowUps(cli, file, imported);
}
