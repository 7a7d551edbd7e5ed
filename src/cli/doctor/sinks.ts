// Checks Sinks without sending them anything. `toolgrant sinks test` does that.
import { lookup } from "node:dns/promises";
import { readSinkSecrets } from "../../control/sinks/secrets.ts";
import { codeOf, Fault } from "../../core/fault.ts";
import type { Manifest, Sink } from "../../core/manifest/manifest.ts";
import { sinkOrigin } from "../../core/manifest/sink.ts";
import type { SinkStatus } from "../../core/status/format.ts";
import { BEHIND_ADVICE, describeLag, sinkCondition } from "../../core/status/sink-lag.ts";
import { formatCount } from "../../core/text/format.ts";
import { createProxyCheck } from "../../io/http/proxy-check.ts";
import { allowedAddresses, type HostResolver, parseNetworkRules } from "../../io/http/rules.ts";
import type { Settings } from "../../io/settings.ts";
import { type DoctorResult, failure, named, ok, runCheck, warning } from "./result.ts";
import { PUBLIC_URL_HINT } from "./sign-in.ts";

export interface DeliveryStatus {
  sinks: SinkStatus[];
  /** Undefined where that cannot be known. */
  hasController?: boolean;
}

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

function checkProgress(sink: SinkStatus): DoctorResult {
  const { name, problem, delivered, skipped } = sink;
  if (problem) {
    const hint = `${problem.hint} Then run \`toolgrant sinks test ${name}\`.`;
    return failure({ message: `It is failing. ${problem.message}`, hint });
  }
  if (sinkCondition(sink) === "behind")
    return warning(`It is behind by ${describeLag(sink)}.`, BEHIND_ADVICE);
  return ok(
    `It has taken ${formatCount(delivered, "record")}${skipped > 0 ? `, and refused ${skipped}` : ""}.`,
  );
}

/** How delivery to the applied Sinks is going. */
export function checkDelivery({ sinks, hasController }: DeliveryStatus): DoctorResult[] {
  const results = sinks.flatMap((sink) => named(sink.name, [checkProgress(sink)]));
  if (sinks.length === 0 || hasController !== false) return results;
  const hint = "Start `toolgrant controller` or `toolgrant serve`. The records wait for it.";
  return [...results, warning("No controller is running, so nothing is delivered to Sinks.", hint)];
}
