import { Fault } from "../../core/fault.ts";
import type { Grant, ManifestRecord } from "../../core/manifest/manifest.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { LiveState } from "../state/live.ts";

export function grantsToProject(objects: Iterable<ManifestRecord>, project: string): ManifestRecord<Grant>[] {
  return [...objects].filter(
    (one): one is ManifestRecord<Grant> =>
      one.manifest.kind === "Grant" && one.manifest.spec.to.project === project,
  );
}

interface ProjectGrant {
  name: string;
  connector: string;
  held: boolean;
  file: string;
  line: number;
  spec: Grant["spec"];
}

/** The applied Grants that are addressed to a Project, sorted by name. Throws if the Project is not applied. */
export function listProjectGrants({ objects, policy, holds }: LiveState, project: string): ProjectGrant[] {
  if (!policy.projects.has(project)) {
    const message = `No Project ${quoted(project)} is applied.${didYouMean(project, policy.projects.keys())}`;
    throw new Fault("not_found", message, "Check its name.");
  }
  const grants = grantsToProject(objects.values(), project).map(
    ({ manifest: { metadata, spec }, file, line }) => {
      const review = objects.get(`Review/${spec.review}`)?.manifest;
      const connector = review?.kind === "Review" ? review.spec.connector : "";
      return {
        name: metadata.name,
        connector,
        held: holds.has(holdTarget.grant(metadata.name)),
        file,
        line,
        spec,
      };
    },
  );
  return grants.sort((a, b) => (a.name < b.name ? -1 : 1));
}
