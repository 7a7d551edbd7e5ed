// What the newest configuration says about one Connector. A form starts from this and not from the applied state,
// since a proposal is a commit on top of that configuration. Its digest lets the proposal be refused if it is out of
// date.
import Type, { type Static } from "typebox";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { digestOf } from "../../core/digest.ts";
import { Fault } from "../../core/fault.ts";
import type { Connector, Review } from "../../core/manifest/manifest.ts";
import type { ParsedManifest } from "../../core/manifest/parsed-file.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { findWrittenObject, grantsOfReview, reviewOfConnector } from "../authoring/objects.ts";
import type { Control } from "../control.ts";
import { requireResolvedConnector } from "./input/connector.ts";
import { openProposalBase } from "./propose-change.ts";
import { requireWrittenObject } from "./stage.ts";

export const ConnectorSourceSchema = closedObject({
  digest: Type.String({ description: "Of the Connector, its Review and its Grants, or of their absence." }),
  commit: orNull(Type.String({ description: "That was read. Null if there is no repository." })),
  connector: orNull(
    closedObject({
      description: orNull(Type.String()),
      spec: Type.Unsafe<Connector["spec"]>({ type: "object", description: "With its defaults." }),
    }),
  ),
  review: orNull(Type.Unsafe<Review["spec"]>({ type: "object", description: "The Review's spec." })),
  grants: Type.Array(closedObject({ name: Type.String(), tools: Type.Array(Type.String()) })),
});

/** A Connector's Review and Grants, which change or go with it. */
export function dependentsOfConnector(config: CompiledConfig, name: string): ParsedManifest[] {
  const review = reviewOfConnector(config, name);
  return review ? [review, ...grantsOfReview(config, review.manifest)] : [];
}

/** Other objects, comments and the layout of files do not count, so unrelated commits leave it as it is. */
function sourceDigest(config: CompiledConfig, name: string): string {
  const objects = [findWrittenObject(config, "Connector", name), ...dependentsOfConnector(config, name)];
  return digestOf([name, ...objects.flatMap((object) => object?.digest ?? []).sort()]);
}

export function assertSourceUnchanged(
  config: CompiledConfig,
  name: string,
  expected: string | undefined,
): void {
  if (expected === undefined || expected === sourceDigest(config, name)) return;
  throw new Fault(
    "source_changed",
    `The Connector ${name}, its Review or its Grants have changed since they were read.`,
    "Nothing was proposed. Check your change against the new version.",
  );
}

export async function readConnectorSource(
  control: Control,
  name: string,
): Promise<Static<typeof ConnectorSourceSchema>> {
  const { base, config } = await openProposalBase(control);
  // A Connector with an error must not be reported as absent, or its name would look free.
  const isBroken = config.files.some(({ broken }) => broken.includes(`Connector/${name}`));
  const written = (isBroken ? requireWrittenObject : findWrittenObject)(config, "Connector", name);
  const connector = written && requireResolvedConnector(config, written);
  const review = reviewOfConnector(config, name)?.manifest;
  return {
    digest: sourceDigest(config, name),
    commit: base.commit ?? null,
    connector: connector
      ? { description: connector.metadata.description ?? null, spec: connector.spec }
      : null,
    review: review?.spec ?? null,
    grants: (review ? grantsOfReview(config, review) : []).map(({ manifest }) => ({
      name: manifest.metadata.name,
      tools: manifest.spec.tools.map((tool) => tool.name),
    })),
  };
}
