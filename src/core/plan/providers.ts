// A Connector's providers in words, for `access` and plans. policy/providers.ts decides who may use them.

import { memoize } from "../collections.ts";
import { ownValue } from "../json.ts";
import type { Connector } from "../manifest/manifest.ts";
import { providerArgument } from "../policy/providers.ts";
import type { ToolPolicy } from "../policy/snapshot.ts";
import { truncatedList } from "../text/format.ts";
import { type Difference, directionOf } from "./direction.ts";

type ProviderEntry = { groups?: readonly string[] } | undefined;

const MAX_NAMED_PROVIDERS = 20;

function describeGroups(groups: readonly string[] | undefined): string {
  return groups === undefined ? "all who have the tool" : `groups ${groups.join(", ")}`;
}

function compareProvider(provider: string, was: ProviderEntry, now: ProviderEntry): Difference[] {
  const name = `provider ${provider}`;
  if (now === undefined)
    return [{ direction: "narrows", phrase: `removes ${name} from ${describeGroups(was?.groups)}` }];
  if (was === undefined)
    return [{ direction: "widens", phrase: `adds ${name} for ${describeGroups(now.groups)}` }];
  const [before, after] = [was.groups, now.groups];
  if (before === undefined || after === undefined) {
    if (before === after) return [];
    const phrase = `${after ? "restricts" : "opens"} ${name} to ${describeGroups(after)}`;
    return [{ direction: directionOf(!after, !before), phrase }];
  }
  const [had, has] = [new Set(before), new Set(after)];
  const gained = after.filter((group) => !had.has(group));
  const lost = before.filter((group) => !has.has(group));
  const changes: Difference[] = [];
  if (gained.length > 0)
    changes.push({ direction: "widens", phrase: `opens ${name} to ${describeGroups(gained)}` });
  if (lost.length > 0)
    changes.push({ direction: "narrows", phrase: `closes ${name} to ${describeGroups(lost)}` });
  return changes;
}

const providerListText = memoize(({ spec: { providers = {} } }: Connector): string => {
  const named = Object.keys(providers)
    .sort()
    .map((id) => [id, providers[id]?.groups] as const)
    .map(([id, groups]) => (groups ? `${id} (${describeGroups(groups)})` : id));

  return named.length === 0 ? "no provider" : `providers ${truncatedList(named, MAX_NAMED_PROVIDERS)}`;
});

/**
 * The allowed providers in words, shown as one more restriction of every Grant of the tool. Empty if the tool
 * takes no provider.
 */
export function describeProviders({ connector: { manifest }, name }: ToolPolicy): string[] {
  return providerArgument(manifest, name) === undefined ? [] : [providerListText(manifest)];
}

/** Who gains and who loses which provider. */
export function providerDifferences(
  { spec: { providers: was } }: Connector,
  { spec: { providers: now } }: Connector,
): Difference[] {
  return Object.keys({ ...was, ...now })
    .sort()
    .flatMap((provider) => compareProvider(provider, ownValue(was, provider), ownValue(now, provider)));
}
