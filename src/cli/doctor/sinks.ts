// Checks Sinks without sending them anything. `toolgrant sinks test` does that.
import { lookup } from "node:dns/promises";
import { readSinkSecrets } from "../../control/sinks/secrets.ts";
import { codeOf, Fault } from "../../core/fault.ts";
import type { Manifest, Sink } from "../../core/manifest/manifest.ts";
import { sinkOrigin } from "../../core/manifest/sink.ts";
import type { SinkStatus, Status } from "../../core/status/format.ts";
import { formatCount } from "../../core/text/format.ts";
import { createProxyCheck } from "../../io/http/proxy-check.ts";
import { allowedAddresses, type HostResolver, parseNetworkRules } from "../../io/http/rules.ts";
import type { Settings } from "../../io/settings.ts";
import { type DoctorResult, failure, named, ok, runCheck, warning } from "./result.ts";
import { PUBLIC_URL_HINT } from "./sign-in.ts";

export type DeliveryStatus = Pick<Status, "sinks" | "controllerAlive">;

const MAX_LAG_SECONDS = 300;

const resolve: HostResolver = (host) => lookup(host, { all: true });

/** Throws what the network guard would, before it connects. */
async function assertReachable(settings: Settings, { protocol, hostname }: URL): Promise<void> {
  const rules = parseNetworkRules(settings);
  const host = hostname.replace(/^\[|\]$/g, "");
  const direct = async (): Promise<string[] | Fault> => {
    const found = await resolve(host).catch((error) => {
      const hint = "Check the Sink's URL. If only a proxy can resolve it, set TOOLGRANT_EGRESS_PROXY.";
      throw new Fault("network_refused", `${host} has no address (${codeOf(error)}).`, hint);
    });
    return allowedAddresses(rules, { protocol, host, addresses: found.map(({ address }) => address) });
  };
  const verdict = await (settings.egressProxy ? createProxyCheck(rules, resolve)(protocol, host) : direct());
  if (verdict instanceof Fault) throw verdict;
}

async function checkSink(settings: Settings, sink: Sink, configDir?: string): Promise<DoctorResult[]> {
  const origin = sinkOrigin(sink);
  const problems = [
    ...(await runCheck(() => readSinkSecrets(settings, sink, configDir).then(() => []))),
    ...(await runCheck(() => assertReachable(settings, new URL(origin)).then(() => []))),
  ];
  return problems.length > 0
    ? problems
    : [ok(`Its secrets can be used, and the network guard allows ${origin}.`)];
}

/** Whether a controller with these settings could deliver to each Sink. */
export async function checkSinks(
  settings: Settings,
  manifests: Manifest[],
  configDir: string | undefined,
): Promise<DoctorResult[]> {
  const sinks = manifests.filter((manifest) => manifest.kind === "Sink");
  const results: DoctorResult[] = [];
  for (const sink of sinks)
    results.push(...named(sink.metadata.name, await checkSink(settings, sink, configDir)));
  if (sinks.length === 0 || settings.publicUrl !== undefined) return results;
  return [
    ...results,
    warning("Records have no link to the console, since TOOLGRANT_PUBLIC_URL is not set.", PUBLIC_URL_HINT),
  ];
}

function checkProgress({
  name,
  problem,
  lagEvents,
  lagSeconds,
  delivered,
  skipped,
}: SinkStatus): DoctorResult {
  const test = `\`toolgrant sinks test ${name}\``;
  if (problem)
    return failure({
      message: `It is failing. ${problem.message}`,
      hint: `${problem.hint} Then run ${test}.`,
    });
  if (lagSeconds > MAX_LAG_SECONDS) {
    return warning(
      `It is ${formatCount(Math.round(lagSeconds / 60), "minute")} behind, with ${formatCount(lagEvents, "event")} to go through.`,
      `See how long its receiver takes with ${test}, or narrow its events.`,
    );
  }
  return ok(
    `It has taken ${formatCount(delivered, "record")}${skipped > 0 ? `, and refused ${skipped}` : ""}.`,
  );
}

/** How delivery to the applied Sinks is going. */
export function checkDelivery({ sinks, controllerAlive }: DeliveryStatus): DoctorResult[] {
  if (sinks.length === 0) return [];
  if (!controllerAlive) {
    const hint = "Start `toolgrant controller` or `toolgrant serve`. The records wait for it.";
    return [warning("No controller is running, so nothing is delivered to Sinks.", hint)];
  }
  return sinks.flatMap((sink) => named(sink.name, [checkProgress(sink)]));
}
