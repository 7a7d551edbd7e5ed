// Chooses which of the caller's tools are offered to the model.
import { Fault } from "../../core/fault.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { toolSpellings } from "../../core/policy/tool-names.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { OfferedTool } from "./events.ts";

/** The part of an MCP client that the loop uses. A connected `Client` of either official SDK fits. */
export interface ToolClient {
  listTools(): Promise<{ tools: readonly unknown[] }>;
  callTool(call: { name: string; arguments: Record<string, unknown> }): Promise<unknown>;
}

export interface OfferFilter {
  /** By default, every Connector of which the caller has a tool. */
  connectors?: readonly string[] | undefined;
  /** Only these tools, each named as `get_issue`, as `tracker.get_issue`, or by the name that agents see. */
  tools?: readonly string[] | undefined;
}

export interface ToolOffer extends OfferedTool {
  description: string;
  inputSchema: JsonObject;
  toolRounds: number;
}

const ACCESS_HINT = "`toolgrant access --subject NAME` shows what a caller may use.";

function toToolOffer({ name, description, inputSchema, _meta }: JsonObject): ToolOffer {
  const source = isJsonObject(_meta) ? _meta["toolgrant/source"] : undefined;
  const { connector = "", tool = name, toolRounds } = isJsonObject(source) ? source : {};
  return {
    name: String(name),
    connector: String(connector),
    tool: String(tool),
    description: typeof description === "string" ? description : "",
    inputSchema: isJsonObject(inputSchema) ? inputSchema : { type: "object" },
    toolRounds: typeof toolRounds === "number" ? toolRounds : 1,
  };
}

/**
 * Keeps the offers that `wanted` names. An unknown name throws, so that a typo does not silently select
 * nothing.
 */
function selectByName(
  offers: ToolOffer[],
  wanted: readonly string[] | undefined,
  what: string,
  namesOf: (offer: ToolOffer) => string[],
): ToolOffer[] {
  if (wanted === undefined) return offers;
  const known = new Set(offers.flatMap(namesOf));
  const missing = wanted.find((name) => !known.has(name));
  if (missing !== undefined) {
    const message = `No ${what} ${quoted(missing)} is available to you.${didYouMean(missing, known)}`;
    throw new Fault("not_found", message, ACCESS_HINT);
  }
  const chosen = new Set(wanted);
  return offers.filter((offer) => namesOf(offer).some((name) => chosen.has(name)));
}

/** Lists the caller's tools at the broker, and keeps those of the chosen Connectors and names. */
export async function chooseTools(
  client: ToolClient,
  { connectors, tools }: OfferFilter,
): Promise<ToolOffer[]> {
  const listed = (await client.listTools()).tools.filter(isJsonObject).map(toToolOffer);
  const ofConnectors = selectByName(listed, connectors, "connector", ({ connector }) => [connector]);
  const offers = selectByName(ofConnectors, tools, "tool", (offer) => toolSpellings(offer, offer.name));
  if (offers.length === 0) throw new Fault("not_found", "No tool is available to you.", ACCESS_HINT);
  return offers;
}
