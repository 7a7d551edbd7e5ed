// Drafts a Grant, for `toolgrant grant` and for proposals, and updates Grants when their Review changes.
import { reviewDigest } from "../../core/catalog/digests.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import type { Grant, Review, WrittenGrant } from "../../core/manifest/manifest.ts";
import { applyFieldChanges, draftManifest, type FieldChanges, type ManifestDraft } from "./draft.ts";
import { grantsOfReview } from "./objects.ts";
import type { ManifestEdit } from "./yaml/edit-file.ts";

type WrittenAudience = WrittenGrant["spec"]["to"];

export interface GrantChanges
  extends FieldChanges<Pick<WrittenGrant["spec"], "approval" | "rate" | "expires">> {
  description?: string | null;
  /** The Review's name. Giving it also moves the Grant's pin, if it has one. */
  review?: string;
  /**
   * True pins the Grant to the Review as it is now, and false removes the pin. A new Grant is pinned by
   * default.
   */
  pin?: boolean;
  /** The whole list. The tools and their rules are validated with the draft. */
  tools?: Json[];
  arguments?: JsonObject | null;
  /** Merged into the present audience, field by field. `everyone` replaces it. */
  to?: WrittenAudience;
}

/**
 * Fields that are not given stay: every field of an audience must match, so dropping one would widen the
 * Grant.
 */
function mergeAudience(
  before: WrittenAudience | undefined,
  given: WrittenAudience | undefined,
): WrittenAudience | undefined {
  if (given === undefined) return before;
  return given.everyone ? given : applyFieldChanges({ ...before, everyone: undefined }, given);
}

/**
 * An existing pin moves only when the user names the Review or asks to pin, since that accepts what changed
 * there.
 */
function nextPin(
  before: Grant | undefined,
  review: Review | undefined,
  changes: GrantChanges,
): string | undefined {
  const present = before?.spec.reviewDigest;
  const isPinned = changes.pin ?? (before === undefined || present !== undefined);
  if (review === undefined || !isPinned) return undefined;
  return changes.pin || changes.review !== undefined ? reviewDigest(review) : present;
}

/**
 * Drafts a new Grant, or `before` with some fields changed. `review` is the Review that the Grant will name,
 * if it exists. `problems` are thrown with the draft's own.
 */
export function draftGrant(
  name: string,
  { before, review }: { before?: Grant; review: Review | undefined },
  changes: GrantChanges,
  problems: readonly string[] = [],
): ManifestDraft<Grant> {
  const { description, pin: _, to, ...specChanges } = changes;
  const metadata = applyFieldChanges({ name, ...before?.metadata }, { description });
  const spec = {
    ...applyFieldChanges(before?.spec ?? {}, specChanges),
    reviewDigest: nextPin(before, review, changes),
    to: mergeAudience(before?.spec.to, to),
  };
  return draftManifest({ apiVersion: "toolgrant/v1", kind: "Grant", metadata, spec }, problems);
}

/** Moves a Grant's pin to this digest. An unpinned Grant stays unpinned. */
function withPin(grant: Grant, digest: string): Grant {
  if (grant.spec.reviewDigest === undefined) return grant;
  return { ...grant, spec: { ...grant.spec, reviewDigest: digest } };
}

/** Returns undefined if no tool is left, so that the Grant is deleted. */
function withoutTools(grant: Grant, removed: ReadonlySet<string>): Grant | undefined {
  const tools = grant.spec.tools.filter(({ name }) => !removed.has(name));
  return tools.length === 0 ? undefined : { ...grant, spec: { ...grant.spec, tools } };
}

/** The edits that move the pin of each Grant that is pinned to another version of this Review. */
export function stalePinEdits(config: CompiledConfig, review: Review): ManifestEdit[] {
  const digest = reviewDigest(review);
  return grantsOfReview(config, review)
    .filter(({ manifest }) => (manifest.spec.reviewDigest ?? digest) !== digest)
    .map((before) => ({ before, after: withPin(before.manifest, digest) }));
}

/** The edits that keep a changed Review's Grants valid: their pins move, and they lose the removed tools. */
export function followReviewEdits(
  config: CompiledConfig,
  review: Review,
  removedTools: readonly string[],
): ManifestEdit[] {
  const digest = reviewDigest(review);
  const removed = new Set(removedTools);
  return grantsOfReview(config, review).map((before) => ({
    before,
    after: withoutTools(withPin(before.manifest, digest), removed),
  }));
}
