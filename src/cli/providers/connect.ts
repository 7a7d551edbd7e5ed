import { draftManifest } from "../../control/authoring/draft.ts";
import type { StagedManifest } from "../../control/authoring/editor.ts";
import { withoutProvider, withProvider } from "../../control/providers/entry.ts";
import { Fault } from "../../core/fault.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { findObject, loadConfig, noSuchObjectMessage } from "../authoring/config.ts";
import { noteDiagnostics } from "../authoring/diagnostics.ts";
import { writeConfigFiles } from "../authoring/files.ts";
import { noteNext } from "../authoring/next-step.ts";
import { describeChange, stageInDirectory } from "../authoring/stage.ts";
import type { Cli } from "../context.ts";
import { type ProviderCredential, readProviderCredential } from "./credential.ts";

interface ProviderOptions {
  connector?: string;
  auth?: ProviderCredential["auth"];
  values?: string;
  groups?: string[];
  open?: boolean;
}

async function stageConnectorEdit(
  cli: Cli,
  name: string,
  edit: (written: Connector) => Connector,
): Promise<StagedManifest> {
  const compiled = await loadConfig(cli);
  const before = findObject(cli, compiled, "Connector", name);
  if (before === undefined)
    throw new Fault(
      "not_found",
      noSuchObjectMessage(compiled, "Connector", name),
      "Name the config directory with -C.",
    );
  return stageInDirectory(cli, compiled, before, draftManifest(edit(before.manifest)));
}

function noteConsequences(cli: Cli, change: StagedManifest): void {
  noteDiagnostics(cli, change.consequences);
  if (change.action !== "unchanged") noteNext(cli, "plan");
}

export async function providersConnectCommand(
  cli: Cli,
  provider: string,
  options: ProviderOptions,
): Promise<void> {
  // `--groups "$UNSET"` gives an empty list, which must not open the provider to everyone.
  if (options.groups?.length === 0)
    throw new Fault("invalid_input", "--groups names no group.", "Name one, or pass --open.");
  const client = await cli.client();
  const found = await client.call("provider_show", { provider, connector: options.connector });
  const { connector } = found;
  const edit = (written: Connector): Connector =>
    withProvider(written, provider, options.open ? [] : options.groups);
  // Stage the edit first, so that no credential is sent unless the manifest can be written. It is staged again
  // afterwards, because the file may change while the person answers prompts and the server connects.
  const groupsIn = ({ after }: StagedManifest): string[] =>
    after.policy.connectors.get(connector)?.manifest.spec.providers?.[provider]?.groups ?? [];
  const wanted = groupsIn(await stageConnectorEdit(cli, connector, edit));
  const credential = await readProviderCredential(cli, found, options);
  const { auth, authorizationUrl } = await client.call("provider_connect", {
    provider,
    connector,
    ...credential,
    groups: wanted,
    propose: false,
  });
  const change = await stageConnectorEdit(cli, connector, edit);
  await writeConfigFiles(cli.dir, change.files);

  const groups = groupsIn(change);
  const who =
    groups.length === 0 ? "open to whoever is granted the tools" : `for groups ${groups.join(", ")}`;
  const connected =
    auth === null ? `The server has ${provider} connected.` : `Connected ${provider} with ${auth}.`;
  cli.print(
    { connector, provider, auth, authorizationUrl, groups, file: change.file, action: change.action },
    () =>
      [
        authorizationUrl === null ? connected : `To finish connecting ${provider}, open ${authorizationUrl}`,
        `${describeChange(change)}: ${provider} is ${who}.`,
      ]
        .map(escapeLine)
        .join("\n"),
  );
  noteConsequences(cli, change);
}

export async function providersDisconnectCommand(
  cli: Cli,
  provider: string,
  options: ProviderOptions,
): Promise<void> {
  const client = await cli.client();
  const { connector } = await client.call("providers_list", { connector: options.connector, limit: 1 });
  const edit = (written: Connector): Connector => withoutProvider(written, provider);
  // Check that the manifest can be edited before the server forgets the account.
  await stageConnectorEdit(cli, connector, edit);
  await client.call("provider_disconnect", { provider, connector, propose: false });
  const change = await stageConnectorEdit(cli, connector, edit);
  await writeConfigFiles(cli.dir, change.files);

  cli.print(
    { connector, provider, file: change.file, action: change.action },
    () => `Disconnected ${provider}.\n${describeChange(change)}.`,
  );
  noteConsequences(cli, change);
}
