// Shares listings between callers with the same access. The functions are generators that yield after each tool, so that
// whoever runs them can let other work go first.
import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { memoize } from "../collections.ts";
import { type ListingQuestion, sortedByListedName, type VisibleTool, visibleTool } from "./list.ts";
import { listingKeys, type SectionKey } from "./listing-keys.ts";
import type { ConnectorPolicy, Snapshot } from "./snapshot.ts";

/** Stands for a listing when only its changes matter. */
export interface ListingDigest {
  /** Equal for two listings if and only if they have the same text. */
  digest: string;
  /** Until this time, the same snapshot gives the same listing. */
  expiresAt: number;
  /** Each section's digest, by its key. */
  sections: ReadonlyMap<string, string>;
}

export interface ListingCache {
  /** The tools that the caller may call, sorted by name. */
  tools(snapshot: Snapshot, question: ListingQuestion): Generator<void, VisibleTool[]>;
  /** A section that has the same key as in `previous` costs nothing, even if the cache has dropped it. */
  digest(
    snapshot: Snapshot,
    question: ListingQuestion,
    previous?: ListingDigest,
  ): Generator<void, ListingDigest>;
}

/** One Connector's part of a listing. It is complete once all the Connector's tools are decided. */
interface Section {
  tools: VisibleTool[];
  decided: number;
  digest?: string;
}

/** Estimates. Most definitions are shared, and cost a section only a reference. A narrowed one may be its own. */
const BYTES = { cache: 32_000_000, section: 500, tool: 16, narrowedTool: 4_000 };

const toolsOf = memoize(({ tools }: ConnectorPolicy) => [...tools.values()]);
const toolDigest = memoize(({ definition }: VisibleTool) =>
  hash("sha256", JSON.stringify(definition), "base64"),
);

function* sectionDigest(section: Section): Generator<void, string> {
  let digests = "";
  for (const tool of section.tools) {
    if (section.digest !== undefined) break;
    digests += toolDigest(tool);
    yield;
  }
  section.digest ??= digests && hash("sha256", digests, "base64");
  return section.digest;
}

export function createListingCache(): ListingCache {
  const cache = new LRUCache<string, Section>({ maxSize: BYTES.cache });

  /** Callers who want the same section at the same time each carry on where the last one stopped. */
  function* complete(
    snapshot: Snapshot,
    question: ListingQuestion,
    { connector, key, narrowed }: SectionKey,
  ): Generator<void, Section> {
    const candidates = toolsOf(connector);
    const section = cache.get(key) ?? { tools: [], decided: 0 };
    const size = BYTES.section + key.length + candidates.length * BYTES.tool + narrowed * BYTES.narrowedTool;
    if (section.decided === 0) cache.set(key, section, { size: Math.min(size, BYTES.cache / 8) });
    for (let tool = candidates[section.decided]; tool; tool = candidates[section.decided]) {
      const visible = visibleTool(snapshot, question, tool);
      if (visible) section.tools.push(visible);
      section.decided++;
      yield;
    }
    return section;
  }

  return {
    *tools(snapshot, question) {
      const found: VisibleTool[][] = [];
      for (const key of listingKeys(snapshot, question).sections)
        found.push((yield* complete(snapshot, question, key)).tools);
      return sortedByListedName(found.flat());
    },
    *digest(snapshot, question, previous) {
      const { sections: keys, expiresAt } = listingKeys(snapshot, question);
      if (previous?.sections.size === keys.length && keys.every(({ key }) => previous.sections.has(key)))
        return previous.expiresAt === expiresAt ? previous : { ...previous, expiresAt };
      const sections = new Map<string, string>();
      for (const one of keys) {
        const known = previous?.sections.get(one.key);
        sections.set(one.key, known ?? (yield* sectionDigest(yield* complete(snapshot, question, one))));
      }
      // A section without tools has the empty digest, so it makes no difference here.
      return { digest: [...sections.values()].join(""), expiresAt, sections };
    },
  };
}
