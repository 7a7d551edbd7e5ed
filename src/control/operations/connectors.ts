import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { closedObject } from "../../core/shape.ts";
import { grantsOf, reviewOf } from "../authoring/objects.ts";
import { discoverApplied } from "../connectors/discover-applied.ts";
import { reachOf } from "../connectors/reach.ts";
import { holdAndPropose, proposeChange, type Request } from "../proposals/change.ts";
import { ConnectorChange, draftConnector } from "../proposals/connector.ts";
import { ProposalSchema } from "../proposals/format.ts";
import { draftReview, ReviewChange } from "../proposals/review.ts";
import { mustFind } from "../proposals/stage.ts";
import { defineOperation } from "./define.ts";
import { Discovered, discovered } from "./discovered.ts";
import { Reason } from "./fields.ts";
import { catalog } from "./status.ts";

const { connector: ConnectorName } = ConnectorChange.properties;
const reason = Type.Optional(Reason);

export const externalMcpCatalog = defineOperation({
  ...catalog,
  name: "external_mcp_catalog",
  route: "GET /tools/mcp",
});

export const configureExternalMcp = defineOperation({
  name: "configure_external_mcp",
  summary: "Propose a new Connector, or a change to some fields of one. Disabling also holds it at once.",
  who: "admin",
  route: "PUT /tools/mcp/{connector}",
  status: 202,
  input: closedObject({ ...ConnectorChange.properties, reason }),
  output: ProposalSchema,
  async run(context, { reason, ...change }) {
    const { connector: name, enabled, unset } = change;
    const applied = (await context.control.states.fresh()).policy.connectors.get(name);
    const disables = applied?.manifest.spec.enabled && !(enabled ?? !unset?.includes("enabled"));
    const request: Request = {
      title: `${disables ? "Disable" : "Configure"} the Connector ${name}`,
      reason,
      edit: (config) => [draftConnector(config, change)],
    };
    return disables
      ? holdAndPropose(context, holdTarget.connector(name), request)
      : proposeChange(context, request);
  },
});

export const connectorRemove = defineOperation({
  name: "connector_remove",
  summary: "Propose the removal of a Connector, with its Review and its Grants.",
  who: "admin",
  route: "DELETE /connectors/{connector}",
  status: 202,
  input: closedObject({ connector: ConnectorName, reason }),
  output: ProposalSchema,
  run: (context, { connector: name, reason }) =>
    proposeChange(context, {
      title: `Remove the Connector ${name}`,
      reason,
      edit(config) {
        const review = reviewOf(config, name);
        const dependents = review ? [review, ...grantsOf(config, review.manifest)] : [];
        return [mustFind(config, "Connector", name), ...dependents].map((before) => ({
          before,
          after: undefined,
        }));
      },
    }),
});

export const discoverExternalMcp = defineOperation({
  name: "discover_external_mcp",
  summary: "Ask an applied Connector's server for its tools. No tool is run.",
  who: "admin",
  route: "POST /tools/mcp/{connector}/discover",
  input: closedObject({ connector: ConnectorName }),
  output: Discovered,
  async run(context, { connector: name }) {
    const { connector, catalog } = await discoverApplied(context.control, name);
    await context.record({ digest: catalog.digest });
    return discovered(connector, catalog, context.control.settings.strict);
  },
});

export const reviewExternalMcp = defineOperation({
  name: "review_external_mcp",
  summary: "Propose a Connector's Review from a discovery, or refresh it. Its Grants follow.",
  who: "admin",
  route: "POST /tools/mcp/{connector}/review",
  status: 202,
  input: closedObject({ connector: ConnectorName, ...ReviewChange.properties, reason }),
  output: ProposalSchema,
  async run(context, { connector: name, reason, ...change }) {
    const { connector, catalog } = await discoverApplied(context.control, name);
    return proposeChange(context, {
      title: `Review the tools of ${name}`,
      reason,
      edit(config) {
        mustFind(config, "Connector", name);
        const newest = config.policy.connectors.get(name)?.manifest ?? connector;
        if (reachOf(newest) === reachOf(connector)) return draftReview(config, connector, catalog, change);
        throw new Fault(
          "not_applied",
          `A change to ${name} is not applied yet.`,
          "Wait for the sync, then discover it again.",
        );
      },
    });
  },
});
