import type { Catalog } from "../../core/catalog/catalog.ts";
import { Fault } from "../../core/fault.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { assertPrerequisitesMet } from "../../core/manifest/templates/constraints.ts";
import { asFault } from "../../core/status/problem.ts";
import type { Control } from "../control.ts";
import { requireAppliedConnector } from "../state/live.ts";
import { discoverTarget } from "./discover.ts";
import { assertOpen } from "./held.ts";

/**
 * Lists an applied Connector's tools now. It uses the newest stored credential version, since the next Review will
 * be for that one.
 */
export async function discoverApplied(
  control: Control,
  name: string,
): Promise<{ connector: Connector; catalog: Catalog }> {
  const state = await control.states.fresh();
  const connection = state.connection(requireAppliedConnector(state, name));
  const { manifest: connector } = connection.connector;
  const target = connection.candidate ?? connection.active;
  assertPrerequisitesMet(connector);
  assertOpen(state, connection);
  if (target === undefined) {
    throw new Fault(
      "secret_unavailable",
      `${name} has no stored credential yet.`,
      "Its status says what is missing.",
    );
  }
  const problem = await discoverTarget(control, connection, target);
  if (problem) throw asFault(problem);
  const catalog = (await control.states.fresh()).discoveryRecords.get(target.endpointDigest)?.observation
    ?.catalog;
  if (catalog) return { connector, catalog };
  throw new Fault("not_discovered", `${name} changed while it was being discovered.`, "Try again.");
}
