// Drafts a Review, for `toolgrant review`, for proposals through the API, and for the controller's refreshes.
import type { Catalog } from "../../core/catalog/catalog.ts";
import { discoveryDigest, isSameCatalog } from "../../core/catalog/matching.ts";
import type { Review, ReviewedTool, WrittenReview } from "../../core/manifest/manifest.ts";
import { renderManifest } from "../../core/manifest/render.ts";
import { assertNoProblems, draftManifest, type ManifestDraft } from "./draft.ts";
import { type ReviewContext, type SelectedTools, selectTools, type ToolSelection } from "./select-tools.ts";

type ReviewWithoutTools = Omit<WrittenReview, "spec"> & {
  spec: Omit<WrittenReview["spec"], "discovery" | "tools"> & { discovery?: string };
};

/**
 * Drafts `review` with these tools, and with the digest of the catalog that they were taken from. A `discovery` that is
 * still of that catalog stays.
 */
export function draftReviewWithTools(
  review: ReviewWithoutTools,
  catalog: Catalog,
  tools: ReadonlyMap<string, ReviewedTool>,
): ManifestDraft<Review> {
  const reviewed = Object.fromEntries(tools);
  const { discovery = "" } = review.spec;
  const spec = {
    ...review.spec,
    discovery: isSameCatalog(discovery, catalog, reviewed) ? discovery : discoveryDigest(catalog, reviewed),
    tools: reviewed,
  };
  const drafted = draftManifest<Review>({ ...review, spec });
  // A Review is a lockfile, so it is written from the normalised manifest, which spells out the defaults.
  return { ...drafted, text: renderManifest(drafted.manifest) };
}

/**
 * Drafts the Review that results from a reviewer's selection, for the Connector's present URL and credential
 * revision. Throws if the selection has problems.
 */
export function draftReview(
  context: ReviewContext,
  selection: ToolSelection,
  onChange: Review["spec"]["onChange"] | undefined,
): { review: ManifestDraft<Review>; selected: SelectedTools } {
  const { connector, before, catalog } = context;
  const selected = selectTools(context, selection);
  assertNoProblems(selected.problems);

  const { url, auth } = connector.spec;
  const spec = {
    connector: connector.metadata.name,
    url,
    credentialRevision: auth.type === "none" ? undefined : auth.revision,
    discovery: before?.spec.discovery,
    onChange: onChange ?? before?.spec.onChange,
  };
  const metadata = before?.metadata ?? { name: connector.metadata.name };
  const review = draftReviewWithTools(
    { apiVersion: "toolgrant/v1", kind: "Review", metadata, spec },
    catalog,
    selected.tools,
  );
  return { review, selected };
}
