import type { Problem } from "../../core/status/format.ts";
import { formatCount } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";
import { forgeFromFlags, type RepositoryFlags } from "../server/source.ts";
import { type DoctorResult, ok, warning } from "./result.ts";

/** It only reads. Whether the token may write shows in the controller's own reports. */
export async function checkForge(cli: Cli, flags: RepositoryFlags): Promise<DoctorResult[]> {
  const forge = await forgeFromFlags(cli, flags);
  if (forge === undefined) return [];
  try {
    const open = formatCount((await forge.listPullRequests()).length, "open pull request");
    return [ok(`The token can read ${forge.name}, which has ${open}.`)];
  } finally {
    await forge.close();
  }
}

export function checkForgeReports(problems: Problem[]): DoctorResult[] {
  return problems.map(({ message, hint }) => warning(message, hint));
}
