// The API's input for a new Grant, and how it becomes a draft.
import Type, { type Static } from "typebox";
import { reviewDigest, toolPins } from "../../../core/catalog/digests.ts";
import type { CompiledConfig } from "../../../core/compile/compile.ts";
import { digestOf } from "../../../core/digest.ts";
import { Fault } from "../../../core/fault.ts";
import { MetadataSchema, nameSchema } from "../../../core/manifest/kinds/common.ts";
import { GrantSchema } from "../../../core/manifest/kinds/grant.ts";
import type { Grant, Review } from "../../../core/manifest/manifest.ts";
import { quoted } from "../../../core/text/escape.ts";
import { closedObject } from "../../../core/typebox.ts";
import type { ManifestDraft } from "../../authoring/draft.ts";
import { draftGrant } from "../../authoring/grant.ts";
import { findWrittenObject } from "../../authoring/objects.ts";
import { staleTools, withPins } from "../../authoring/pins.ts";

const { review: _, ...SPEC_FIELDS } = GrantSchema.properties.spec.properties;
/** With a hyphen and 8 digits of a hash, a generated name stays within the 63 characters of a name. */
const MAX_NAME_PREFIX_LENGTH = 54;

export const GrantDraftInput = closedObject({
  name: Type.Optional(nameSchema("Left out, it is made from what the Grant says.")),
  description: MetadataSchema.properties.description,
  ...SPEC_FIELDS,
  pins: Type.Optional({
    ...GrantSchema.properties.spec.properties.pins,
    description:
      "Pins each tool, in place of the whole Review. Any pin that is given must be current; `{}` is enough.",
  }),
});

/** The hash leaves out the pin, so the same request gets the same name after the Review has changed. */
function generatedName(
  review: Review,
  spec: Omit<Static<typeof GrantDraftInput>, "name" | "description">,
): string {
  const prefix = [spec.to.project, review.spec.connector, spec.to.repository].filter(Boolean).join("-");
  const hash = digestOf({ ...spec, review: review.metadata.name, reviewDigest: null }).slice(-8);
  return `${prefix.slice(0, MAX_NAME_PREFIX_LENGTH)}-${hash}`;
}

function assertCurrent(subject: string, current: string | undefined, given: string | undefined): void {
  if (given === undefined || given === current) return;
  const message = `${subject} is ${current ?? "missing"}, not the one given.`;
  throw new Fault("review_changed", message, "Read the Review again.");
}

/**
 * Drafts a new Grant that is pinned to this Review. It never replaces a different Grant of the same name,
 * since that could drop the other's rules.
 */
export function grantFromInput(
  config: CompiledConfig,
  review: Review,
  { name: givenName, description, reviewDigest: digest, pins, ...spec }: Static<typeof GrantDraftInput>,
): ManifestDraft<Grant> {
  assertCurrent("The Review's digest", reviewDigest(review), digest);
  for (const [tool, pin] of Object.entries(pins ?? {}))
    assertCurrent(`The pin of ${quoted(tool)}`, toolPins(review).get(tool), pin);
  const name = givenName ?? generatedName(review, spec);
  const changes = { ...spec, description, review: review.metadata.name, pin: pins && ("tools" as const) };
  const grant = draftGrant(name, { config, review }, changes);
  const present = findWrittenObject(config, "Grant", name)?.manifest;
  if (present === undefined) return grant;
  // The same request again may pin the Grant the other way, but must not be what accepts a change to a tool.
  const isSame =
    (present.spec.reviewDigest ?? present.spec.pins) !== undefined &&
    staleTools(present, review).length === 0 &&
    digestOf(withPins(present, grant.manifest.spec)) === grant.digest;
  if (isSame) return grant;
  throw new Fault(
    "name_taken",
    `There is already another Grant ${name}.`,
    "Give a new name, or edit that one in git.",
  );
}
