import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import { name } from "../../core/manifest/kinds/common.ts";
import type { Grant, Placed } from "../../core/manifest/manifest.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { closedObject } from "../../core/shape.ts";
import { quoted } from "../../core/text/inert.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { lookUp, reviewOf } from "../authoring/objects.ts";
import { assertHoldable } from "../holds/targets.ts";
import { holdAndPropose, openConfig, proposeChange } from "../proposals/change.ts";
import { type Proposal, ProposalSchema } from "../proposals/format.ts";
import { draftGrant, NewGrant } from "../proposals/grant.ts";
import { mustFind } from "../proposals/stage.ts";
import { defineOperation, type OperationContext } from "./define.ts";
import { Reason } from "./fields.ts";
import { Next, PAGING, pageOf } from "./page.ts";

const project = name("The Project's name.");
const { to: To, ...TERMS } = NewGrant.properties;

function grantsIn(objects: Iterable<Placed>, project: string): Placed<Grant>[] {
  return [...objects].filter(
    (one): one is Placed<Grant> => one.manifest.kind === "Grant" && one.manifest.spec.to.project === project,
  );
}

export const externalMcpGrants = defineOperation({
  name: "external_mcp_grants",
  summary: "List a Project's applied Grants.",
  who: "admin",
  route: "GET /tools/mcp/projects/{project}/grants",
  input: closedObject({ project, ...PAGING }),
  output: closedObject({
    grants: Type.Array(
      closedObject({
        name: Type.String(),
        connector: Type.String(),
        held: Type.Boolean(),
        file: Type.String(),
        line: Type.Integer(),
        spec: Type.Unsafe<Grant["spec"]>({
          type: "object",
          description: "As in the manifest, with its defaults.",
        }),
      }),
    ),
    next: Next,
  }),
  async run({ control }, { project, ...paging }) {
    const { objects, policy, holds } = await control.states.fresh();
    if (!policy.projects.has(project)) {
      const message = `No Project ${quoted(project)} is applied.${didYouMean(project, policy.projects.keys())}`;
      throw new Fault("not_found", message, "Check its name.");
    }
    const grants = grantsIn(objects.values(), project).map(({ manifest: { metadata, spec }, file, line }) => {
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
    });
    const { page, next } = pageOf(
      grants.sort((a, b) => (a.name < b.name ? -1 : 1)),
      paging,
    );
    return { grants: page, next };
  },
});

export const grantExternalMcp = defineOperation({
  name: "grant_external_mcp",
  summary: "Propose a Grant of reviewed tools to some runs of a Project. It is pinned to the Review.",
  who: "admin",
  route: "POST /tools/mcp/projects/{project}/connectors/{connector}/grants",
  status: 202,
  input: closedObject({
    project,
    connector: name("The Connector's name."),
    ...Type.Required(Type.Pick(To, ["repository", "roles", "stages"])).properties,
    ...TERMS,
    reason: Type.Optional(Reason),
  }),
  output: ProposalSchema,
  run: (context, { project, connector, repository, roles, stages, reason, ...terms }) =>
    proposeChange(context, {
      title: `Grant ${connector} to ${project}`,
      reason,
      edit(config) {
        mustFind(config, "Project", project);
        mustFind(config, "Connector", connector);
        const review = reviewOf(config, connector)?.manifest;
        if (review)
          return [draftGrant(config, review, { ...terms, to: { project, repository, roles, stages } })];
        throw new Fault("not_reviewed", `${connector} has no Review.`, "Propose one, and merge it first.");
      },
    }),
});

function revokeGrant(context: OperationContext, grant: string, reason: string): Promise<Proposal> {
  return holdAndPropose(context, holdTarget.grant(grant), {
    title: `Revoke the Grant ${grant}`,
    reason,
    edit(config) {
      const before = lookUp(config, "Grant", grant);
      return before ? [{ before, after: undefined }] : [];
    },
  });
}

export const revokeExternalMcp = defineOperation({
  name: "revoke_external_mcp",
  summary: "Hold one of a Project's Grants at once, and propose its removal.",
  who: "admin",
  route: "POST /tools/mcp/projects/{project}/grants/{grant}/revoke",
  status: 202,
  input: closedObject({ project, grant: name("The Grant's name."), reason: Reason }),
  output: ProposalSchema,
  async run(context, { project, grant, reason }) {
    const namesIn = (objects: Iterable<Placed>): string[] =>
      grantsIn(objects, project).map(({ manifest }) => manifest.metadata.name);
    const applied = namesIn((await context.control.states.fresh()).objects.values());
    // git is asked only about one that is not applied yet: a hold must not wait for it.
    if (
      !applied.includes(grant) &&
      !namesIn((await openConfig(context.control)).config.objects).includes(grant)
    ) {
      const message = `The Project ${project} has no Grant ${grant}, so nothing was held.${didYouMean(grant, applied)}`;
      throw new Fault("not_found", message, "List the Project's Grants.");
    }
    return revokeGrant(context, grant, reason);
  },
});

export const grantRevoke = defineOperation({
  name: "grant_revoke",
  summary: "Hold any applied Grant at once, and propose its removal.",
  who: "admin",
  route: "POST /grants/{grant}/revoke",
  status: 202,
  input: closedObject({ grant: name("The Grant's name."), reason: Reason }),
  output: ProposalSchema,
  async run(context, { grant, reason }) {
    const { db, states } = context.control;
    await assertHoldable(db, await states.fresh(), holdTarget.grant(grant));
    return revokeGrant(context, grant, reason);
  },
});
