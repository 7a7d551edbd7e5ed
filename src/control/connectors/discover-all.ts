import pLimit from "p-limit";
import type { Problem } from "../../core/status/format.ts";
import type { Control } from "../control.ts";
import { discoverTarget } from "./discover.ts";
import type { Discovery } from "./schedule.ts";

export const CONCURRENT_DISCOVERIES = 32;

/** Runs discoveries to their end, and gives what went wrong by connector. */
export async function discoverAll(control: Control, discoveries: Discovery[]): Promise<Map<string, Problem>> {
  const problems = new Map<string, Problem>();
  await pLimit(CONCURRENT_DISCOVERIES).map(discoveries, async ({ connection, target }) => {
    const problem = await discoverTarget(control, connection, target);
    if (problem) problems.set(connection.connector.name, problem);
  });
  return problems;
}
