import { sinkStatuses } from "../../control/sinks/applied.ts";
import { loadApplied } from "../../control/state/applied.ts";
import type { Manifest } from "../../core/manifest/manifest.ts";
import type { Problem } from "../../core/status/format.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import { databaseFromDriver } from "../../io/postgres/drivers/database-from-driver.ts";
import { databaseExists, openDriver } from "../../io/postgres/open.ts";
import { type EncryptedValue, readEncryptedValues } from "../../io/postgres/tables/credentials.ts";
import { readForgeProblems } from "../../io/postgres/tables/forge.ts";
import { type Head, readHead } from "../../io/postgres/tables/head.ts";
import { hasLeader } from "../../io/postgres/tables/leases.ts";
import type { Cli } from "../context.ts";
import { findRemote, type Remote } from "../remote.ts";
import { type RepositoryFlags, repositoryFromFlags } from "../server/source.ts";
import { checkKeyring, checkSecrets } from "./credentials.ts";
import { checkDatabase } from "./database.ts";
import { checkForge, checkForgeReports } from "./forge.ts";
import { checkConfig, readConfig } from "./repository.ts";
import { type DoctorResult, ok, runCheck } from "./result.ts";
import { checkSettings } from "./settings.ts";
import { checkProviders, checkPublicUrl } from "./sign-in.ts";
import { checkDelivery, checkSinks, type DeliveryStatus } from "./sinks.ts";

type ReportRow = DoctorResult & { area: string };

/** What earlier checks have learned, for later ones. */
interface SharedState {
  head?: Head;
  stored: EncryptedValue[];
  /** The manifests of the config directory or repository, or the applied ones if that has none. */
  manifests: Manifest[];
  delivery?: DeliveryStatus;
  forgeProblems: Problem[];
}

async function examineDatabase(cli: Cli, forBroker: boolean, shared: SharedState): Promise<DoctorResult[]> {
  const { home, databaseUrl } = cli.settings;
  if (!databaseExists(cli.settings))
    return [ok(`The first command to need it makes an embedded one in ${home}.`)];
  const driver = await openDriver(cli.settings, { onWait: cli.note });
  try {
    const { results, usable } = await checkDatabase(driver, {
      embedded: databaseUrl === undefined,
      forBroker,
    });
    if (!usable) return results;
    const db = databaseFromDriver(driver);
    shared.head = await readHead(db);
    shared.stored = await readEncryptedValues(db);
    const applied = await loadApplied(db, shared.head.seq);
    shared.manifests = [...applied.objects.values()].map(({ manifest }) => manifest);
    if (forBroker) return results;
    shared.delivery = { hasController: await hasLeader(db), sinks: await sinkStatuses(db, applied) };
    shared.forgeProblems = await readForgeProblems(db);
    return results;
  } finally {
    await driver.close();
  }
}

async function examineServer(cli: Cli, { url }: Remote, shared: SharedState): Promise<DoctorResult[]> {
  const client = await cli.client();
  const { subject, admin } = await client.call("whoami", {});
  if (admin) {
    // A server of the previous release has neither in its status.
    const { sinks = [], forge } = await client.call("status", {});
    shared.delivery = { sinks };
    shared.forgeProblems = forge?.problems ?? [];
  }
  return [ok(`${url} knows you as ${subject}, ${admin ? "an" : "who is no"} administrator.`)];
}

function reportText({ colors }: Cli, checks: ReportRow[]): string {
  const paint = { ok: colors.green, warning: colors.yellow, error: colors.red };
  const lines = checks.flatMap(({ area, status, message, hint }) => [
    `${paint[status](status.padEnd(9))}${area.padEnd(12)}${escapeLine(message)}`,
    ...(hint ? [`${"".padEnd(21)}${escapeLine(hint)}`] : []),
  ]);
  const tally = (wanted: string): string =>
    formatCount(checks.filter(({ status }) => status === wanted).length, wanted);
  return [...lines, "", `${tally("error")}, ${tally("warning")}.`].join("\n");
}

/** Runs every check. It changes nothing, and contacts no upstream but identity providers and the forge. */
export async function doctorCommand(
  cli: Cli,
  options: RepositoryFlags & { broker?: boolean },
): Promise<void> {
  const { settings } = cli;
  const repository = repositoryFromFlags(cli, options);
  const remote = findRemote(settings);
  const forBroker = options.broker === true;
  const shared: SharedState = { stored: [], manifests: [], forgeProblems: [] };
  const checks: ReportRow[] = [];
  async function examine(area: string, check: () => Promise<DoctorResult[]>): Promise<void> {
    for (const result of await runCheck(check)) checks.push({ area, ...result });
  }

  await examine("settings", () => checkSettings(settings, cli.host));
  if (remote === undefined) {
    await examine("database", () => examineDatabase(cli, forBroker, shared));
    await examine("keyring", () => checkKeyring(settings, shared.stored));
  } else await examine("server", () => examineServer(cli, remote, shared));
  if (!forBroker) {
    await examine("repository", async () => {
      const config = await readConfig(cli, repository, shared.head);
      if (config.compiled.objects.length > 0)
        shared.manifests = config.compiled.objects.map(({ manifest }) => manifest);
      return [checkConfig(config)];
    });
    await examine("forge", () => checkForge(cli, options));
    await examine("forge", async () => checkForgeReports(shared.forgeProblems));
  }
  // A server has its own settings and secrets, which cannot be checked from here.
  if (remote === undefined) await examine("sign-in", async () => checkPublicUrl(cli, shared.manifests));
  if (remote === undefined && !forBroker) {
    await examine("sign-in", () => checkProviders(cli, shared.manifests));
    const configDir = repository ? undefined : cli.dir;
    await examine("secrets", () => checkSecrets(settings, shared.manifests, configDir));
    await examine("sinks", () => checkSinks(settings, shared.manifests, configDir));
  }
  const { delivery } = shared;
  if (delivery) await examine("sinks", async () => checkDelivery(delivery));

  const healthy = checks.every(({ status }) => status !== "error");
  cli.print({ healthy, checks }, () => reportText(cli, checks));
  if (!healthy) cli.exitWith(1);
}
