import { isFault } from "../../core/fault.ts";
import { formatCount } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { loadProfile } from "../../io/files/profile.ts";
import { parseTrustedProxies } from "../../io/http/client-address.ts";
import { createGuard } from "../../io/http/guard.ts";
import { SETTINGS } from "../../io/setting-list.ts";
import type { Settings } from "../../io/settings.ts";
import { readTraceSettings } from "../../io/traces/settings.ts";
import type { Host } from "../host.ts";
import { type DoctorResult, ok, runCheck, warning } from "./result.ts";

const SETTING_NAMES = Object.keys(SETTINGS).map((name) => `TOOLGRANT_${name}`);

function unknownSettings(names: string[]): DoctorResult[] {
  return names
    .filter((name) => /^TOOLGRANT_(?!SECRET_|MCP_URL$)/.test(name) && !SETTING_NAMES.includes(name))
    .map((name) =>
      warning(
        `${name} is not a setting, and is ignored.`,
        didYouMean(name, SETTING_NAMES).trim() || "Unset it. The manual's page on settings lists them all.",
      ),
    );
}

async function checkNetwork(settings: Settings): Promise<DoctorResult[]> {
  parseTrustedProxies(settings);
  await createGuard(settings).close();
  if (!settings.allowHttp) return [];
  return [
    warning("Credentials may go to upstreams over plain HTTP.", "In production, unset TOOLGRANT_ALLOW_HTTP."),
  ];
}

function checkTraces({ env, cwd }: Host): DoctorResult[] {
  try {
    const traces = readTraceSettings(env, cwd);
    return traces ? [ok(`Traces are set to go to ${new URL(traces.url).origin}.`)] : [];
  } catch (error) {
    if (!isFault(error, "invalid_setting")) throw error;
    return [warning(`Calls are not traced. ${error.message}`, error.hint)];
  }
}

/** A malformed value never gets here: reading the settings has thrown. */
export async function checkSettings(settings: Settings, host: Host): Promise<DoctorResult[]> {
  return [
    ...unknownSettings(Object.keys(host.env)),
    ...(await runCheck(() => checkNetwork(settings))),
    ...checkTraces(host),
    ...(await runCheck(() => [
      ok(`${formatCount(loadProfile(settings).templates.size, "template")} can be read.`),
    ])),
  ];
}
