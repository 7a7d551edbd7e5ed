import { isFault } from "../../core/fault.ts";
import { createLog } from "../../io/log.ts";
import { openTracer } from "../../io/traces/open.ts";
import type { Tracer } from "../../io/traces/tracer.ts";
import type { Cli } from "../context.ts";

/** A shell's OTEL_ variables may be meant for other programs. So a command, unlike a server, runs even if it cannot use them. */
export async function openLocalTracer(cli: Cli): Promise<Tracer | undefined> {
  try {
    return await openTracer(cli.host, createLog("warn", cli.host.stderr));
  } catch (error) {
    if (!isFault(error, "invalid_setting")) throw error;
    cli.note(`warning: Calls are not traced. ${error.message} ${error.hint}`);
    return undefined;
  }
}
