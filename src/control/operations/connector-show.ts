import Type from "typebox";
import type { JsonObject } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { closedObject, orNull } from "../../core/shape.ts";
import { type ConnectorStatus, ConnectorStatusSchema } from "../../core/status/format.ts";
import { connectorStatuses } from "../reconcile/status.ts";
import { connectorNamed } from "../state/lookup.ts";
import { defineOperation } from "./define.ts";
import { line } from "./fields.ts";

const ToolSchema = closedObject({
  name: Type.String(),
  state: Type.Enum(["confirmed", "compatible", "quarantined", "unverified", "unreviewed"]),
  held: Type.Boolean(),
  effect: orNull(Type.Enum(["read", "write"])),
  exposedName: orNull(Type.String({ description: "Its name at /mcp." })),
  grants: Type.Array(Type.String()),
  definition: Type.Unsafe<JsonObject>({
    type: "object",
    description: "As reviewed. Of an unreviewed tool, the upstream's words.",
  }),
});
type Tool = Type.Static<typeof ToolSchema>;

export const connectorShow = defineOperation({
  name: "connector_show",
  summary: "Show an applied Connector, and the review state of each tool that is reviewed or discovered.",
  who: "admin",
  route: "GET /connectors/{connector}",
  input: closedObject({ connector: line(63) }),
  output: closedObject({
    status: ConnectorStatusSchema,
    description: orNull(Type.String()),
    file: Type.String(),
    spec: Type.Unsafe<Connector["spec"]>({ type: "object", description: "With its defaults." }),
    tools: Type.Array(ToolSchema, { description: "The reviewed ones first." }),
  }),
  async run({ control }, { connector: name }) {
    const state = await control.states.fresh();
    const connector = connectorNamed(state, name);
    const connection = state.connection(connector);
    const common = (tool: string): Pick<Tool, "name" | "held"> => ({
      name: tool,
      held: state.holds.has(holdTarget.tool(name, tool)),
    });
    const reviewed = [...connector.tools.values()].map(
      (tool): Tool => ({
        ...common(tool.name),
        state: connection.standings.get(tool.name) ?? "unverified",
        effect: tool.reviewed.effect,
        exposedName: tool.exposedName,
        grants: tool.permits.map(({ grant }) => grant.metadata.name),
        definition: tool.reviewed.definition,
      }),
    );
    const seen = (connection.active ?? connection.candidate)?.sighting?.observation?.catalog.tools ?? [];
    const others = seen
      .filter((tool) => !connector.tools.has(tool.name))
      .map(
        (tool): Tool => ({
          ...common(tool.name),
          state: "unreviewed",
          effect: null,
          exposedName: null,
          grants: [],
          definition: tool.definition,
        }),
      );
    const statuses = await connectorStatuses(control, state);
    return {
      status: statuses.find((status) => status.name === name) as ConnectorStatus,
      description: connector.manifest.metadata.description ?? null,
      file: state.objects.get(`Connector/${name}`)?.file ?? "",
      spec: connector.manifest.spec,
      tools: [...reviewed, ...others],
    };
  },
});
