import type { ProviderDetail, ProviderSummary } from "../../control/providers/format.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { alignColumns, formatCount } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { section, table } from "../views.ts";

interface ProviderFilters {
  connector?: string;
  search?: string;
  category?: string;
  listed?: boolean;
}

const indented = (line: string): string => `  ${line}`;
const oneLine = (text: string): string => text.replace(/\s+/g, " ");

function accessText({ access, groups }: ProviderSummary): string {
  return { unlisted: "not listed", open: "open", restricted: `groups ${groups.join(", ")}` }[access];
}

export async function providersListCommand(cli: Cli, filters: ProviderFilters): Promise<void> {
  const found = await (await cli.client()).call("providers_list", filters);
  const rows = found.providers.map((provider) => [
    provider.id,
    provider.name,
    provider.categories.join(", "),
    provider.authTypes.join(", "),
    String(provider.actionCount),
    provider.connection ?? "-",
    accessText(provider),
  ]);
  const header = ["PROVIDER", "NAME", "CATEGORIES", "AUTH", "ACTIONS", "CONNECTED", "ACCESS"];
  cli.print(found, () => (rows.length === 0 ? "" : table(header, rows)));
  cli.note(`${formatCount(found.total, "provider")} of ${found.connector}.`);
  if (found.total === 0 && filters.category) cli.note(`The categories are ${found.categories.join(", ")}.`);
}

function authMethodLines({ type, fields }: ProviderDetail["auth"][number]): string[] {
  const rows = fields.map(({ key, required, label }) => [key, required ? "required" : "optional", label]);
  return [escapeLine(type), ...alignColumns(rows).map(indented)];
}

function actionLines({ id, description, fields }: ProviderDetail["actions"][number]): string[] {
  const rows = fields.map((field) => [
    field.name,
    field.required ? "required" : "optional",
    field.type,
    oneLine(field.description),
  ]);
  return [escapeLine(`${id}: ${oneLine(description)}`), ...alignColumns(rows).map(indented)];
}

export async function providersShowCommand(
  cli: Cli,
  provider: string,
  { connector }: ProviderFilters,
): Promise<void> {
  cli.print(await (await cli.client()).call("provider_show", { provider, connector }), (found) =>
    [
      ...alignColumns([
        ["Provider", `${found.id} (${found.name})`],
        ...(found.description === "" ? [] : [["About", oneLine(found.description)]]),
        ["Categories", found.categories.join(", ")],
        ["Connected", found.connection ?? "no"],
        ["Access", accessText(found)],
      ]),
      ...section("Ways to connect", found.auth.flatMap(authMethodLines)),
      ...section("Actions", found.actions.flatMap(actionLines)),
    ].join("\n"),
  );
}
