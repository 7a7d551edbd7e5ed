import { own } from "../json.ts";
import type { Connector } from "../manifest/manifest.ts";
import { memoize } from "../memoize.ts";
import { providerArgument } from "../policy/providers.ts";
import type { ToolPolicy } from "../policy/snapshot.ts";
import { firstOf } from "../text/count.ts";
import { type Difference, directionOf } from "./direction.ts";

type Entry = { groups?: readonly string[] } | undefined;

const MOST_NAMED = 20;

function audience(groups: readonly string[] | undefined): string {
  return groups === undefined ? "all who have the tool" : `groups ${groups.join(", ")}`;
}

function changesOf(provider: string, was: Entry, now: Entry): Difference[] {
  const name = `provider ${provider}`;
  if (now === undefined)
    return [{ direction: "narrows", phrase: `removes ${name} from ${audience(was?.groups)}` }];
  if (was === undefined) return [{ direction: "widens", phrase: `adds ${name} for ${audience(now.groups)}` }];
  const [before, after] = [was.groups, now.groups];
  if (before === undefined || after === undefined) {
    if (before === after) return [];
    const phrase = `${after ? "restricts" : "opens"} ${name} to ${audience(after)}`;
    return [{ direction: directionOf(!after, !before), phrase }];
  }
  const [had, has] = [new Set(before), new Set(after)];
  const gained = after.filter((group) => !had.has(group));
  const lost = before.filter((group) => !has.has(group));
  const changes: Difference[] = [];
  if (gained.length > 0)
    changes.push({ direction: "widens", phrase: `opens ${name} to ${audience(gained)}` });
  if (lost.length > 0) changes.push({ direction: "narrows", phrase: `closes ${name} to ${audience(lost)}` });
  return changes;
}

const gateWords = memoize(({ spec: { providers = {} } }: Connector): string => {
  const named = Object.keys(providers)
    .sort()
    .map((id) => [id, providers[id]?.groups] as const)
    .map(([id, groups]) => (groups ? `${id} (${audience(groups)})` : id));

  return named.length === 0 ? "no provider" : `providers ${firstOf(named, MOST_NAMED)}`;
});

/** The gate as one more condition of every Grant of a tool. Nothing if the tool names no provider. */
export function describeGate({ connector: { manifest }, name }: ToolPolicy): string[] {
  return providerArgument(manifest, name) === undefined ? [] : [gateWords(manifest)];
}

/** Who gains and who loses which provider. */
export function providerDifferences(
  { spec: { providers: was } }: Connector,
  { spec: { providers: now } }: Connector,
): Difference[] {
  return Object.keys({ ...was, ...now })
    .sort()
    .flatMap((provider) => changesOf(provider, own(was, provider), own(now, provider)));
}
