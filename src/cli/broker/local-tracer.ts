import { openTracer } from "../../io/traces/open.ts";
import type { Tracer } from "../../io/traces/tracer.ts";
import type { Cli } from "../context.ts";

/** For a command, whose warnings a person reads. */
export function openLocalTracer(cli: Cli): Promise<Tracer | undefined> {
  return openTracer(cli.host, (message, reason) => cli.note(`warning: ${message} ${reason}`));
}
