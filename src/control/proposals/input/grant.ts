// The API's input for a new Grant, and how it becomes a draft.
import Type, { type Static } from "typebox";
import { reviewDigest } from "../../../core/catalog/digests.ts";
import type { CompiledConfig } from "../../../core/compile/compile.ts";
import { digestOf } from "../../../core/digest.ts";
import { Fault } from "../../../core/fault.ts";
import { MetadataSchema, nameSchema } from "../../../core/manifest/kinds/common.ts";
import { GrantSchema } from "../../../core/manifest/kinds/grant.ts";
import type { Grant, Review } from "../../../core/manifest/manifest.ts";
import { closedObject } from "../../../core/typebox.ts";
import type { ManifestDraft } from "../../authoring/draft.ts";
import { draftGrant } from "../../authoring/grant.ts";
import { findWrittenObject } from "../../authoring/objects.ts";

const { review: _, ...SPEC_FIELDS } = GrantSchema.properties.spec.properties;
/** With a hyphen and 8 digits of a hash, a generated name stays within the 63 characters of a name. */
const MAX_NAME_PREFIX_LENGTH = 54;

export const GrantDraftInput = closedObject({
  name: Type.Optional(nameSchema("Left out, it is made from what the Grant says.")),
  description: MetadataSchema.properties.description,
  ...SPEC_FIELDS,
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

/**
 * Drafts a new Grant that is pinned to this Review. It never replaces a different Grant of the same name,
 * since that could drop the other's rules.
 */
export function grantFromInput(
  config: CompiledConfig,
  review: Review,
  { name: givenName, description, reviewDigest: expectedPin, ...spec }: Static<typeof GrantDraftInput>,
): ManifestDraft<Grant> {
  const pin = reviewDigest(review);
  if ((expectedPin ?? pin) !== pin) {
    throw new Fault(
      "review_changed",
      `The Review's digest is ${pin}, not the one given.`,
      "Read the Review again.",
    );
  }
  const name = givenName ?? generatedName(review, spec);
  const grant = draftGrant(name, { review }, { ...spec, description, review: review.metadata.name });
  if ((findWrittenObject(config, "Grant", name)?.digest ?? grant.digest) === grant.digest) return grant;
  throw new Fault(
    "name_taken",
    `There is already another Grant ${name}.`,
    "Give a new name, or edit that one in git.",
  );
}
