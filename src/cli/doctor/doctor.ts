import { loadApplied } from "../../control/state/applied.ts";
import type { Manifest } from "../../core/manifest/manifest.ts";
import { count } from "../../core/text/count.ts";
import { inertLine } from "../../core/text/inert.ts";
import { databaseOn } from "../../io/postgres/drivers/connect.ts";
import { databaseExists, openDriver } from "../../io/postgres/open.ts";
import { type Head, readHead } from "../../io/postgres/tables/head.ts";
import { readSealed, type SealedValue } from "../../io/postgres/tables/sealed.ts";
import type { Cli } from "../context.ts";
import { type RepositoryFlags, repositoryOf } from "../server/source.ts";
import { attempt, type Finding, ok } from "./check.ts";
import { checkKeyring, checkSecrets } from "./credentials.ts";
import { checkDatabase } from "./database.ts";
import { checkConfig, readConfig } from "./repository.ts";
import { checkSettings } from "./settings.ts";

type Check = Finding & { area: string };

/** What earlier checks have learned, for later ones. */
interface Known {
  head?: Head;
  stored: SealedValue[];
  /** The manifests of the config directory or repository, or the applied ones if that has none. */
  manifests: Manifest[];
}

async function examineDatabase(cli: Cli, forBroker: boolean, known: Known): Promise<Finding[]> {
  const { home, databaseUrl } = cli.settings;
  if (!databaseExists(cli.settings))
    return [ok(`The first command to need it makes an embedded one in ${home}.`)];
  const driver = await openDriver(cli.settings, { onWait: cli.note });
  try {
    const { findings, usable } = await checkDatabase(driver, {
      embedded: databaseUrl === undefined,
      forBroker,
    });
    if (!usable) return findings;
    const db = databaseOn(driver);
    known.head = await readHead(db);
    known.stored = await readSealed(db);
    known.manifests = [...(await loadApplied(db, known.head.seq)).objects.values()].map(
      ({ manifest }) => manifest,
    );
    return findings;
  } finally {
    await driver.close();
  }
}

async function examineServer(cli: Cli): Promise<Finding[]> {
  const { subject, admin } = await (await cli.client()).call("whoami", {});
  return [ok(`${cli.settings.url} knows you as ${subject}, ${admin ? "an" : "who is no"} administrator.`)];
}

function view({ colors }: Cli, checks: Check[]): string {
  const paint = { ok: colors.green, warning: colors.yellow, error: colors.red };
  const lines = checks.flatMap(({ area, status, message, hint }) => [
    `${paint[status](status.padEnd(9))}${area.padEnd(12)}${inertLine(message)}`,
    ...(hint ? [`${"".padEnd(21)}${inertLine(hint)}`] : []),
  ]);
  const tally = (wanted: string): string =>
    count(checks.filter(({ status }) => status === wanted).length, wanted);
  return [...lines, "", `${tally("error")}, ${tally("warning")}.`].join("\n");
}

/** Runs every check. It changes nothing, and contacts no upstream. */
export async function doctor(cli: Cli, options: RepositoryFlags & { broker?: boolean }): Promise<void> {
  const { settings } = cli;
  const repository = repositoryOf(cli, options);
  const forBroker = options.broker === true;
  const known: Known = { stored: [], manifests: [] };
  const checks: Check[] = [];
  async function examine(area: string, check: () => Promise<Finding[]>): Promise<void> {
    for (const finding of await attempt(check)) checks.push({ area, ...finding });
  }

  await examine("settings", () => checkSettings(settings, Object.keys(cli.host.env)));
  if (settings.url === undefined) {
    await examine("database", () => examineDatabase(cli, forBroker, known));
    await examine("keyring", () => checkKeyring(settings, known.stored));
  } else await examine("server", () => examineServer(cli));
  if (!forBroker) {
    await examine("repository", async () => {
      const config = await readConfig(cli, repository, known.head);
      if (config.compiled.objects.length > 0)
        known.manifests = config.compiled.objects.map(({ manifest }) => manifest);
      return [checkConfig(config)];
    });
    // With TOOLGRANT_URL, the server reads the secrets on its own machine, so they cannot be checked from here.
    if (settings.url === undefined)
      await examine("secrets", () =>
        checkSecrets(settings, known.manifests, repository ? undefined : cli.dir),
      );
  }

  const healthy = checks.every(({ status }) => status !== "error");
  cli.print({ healthy, checks }, () => view(cli, checks));
  if (!healthy) cli.exitWith(1);
}
