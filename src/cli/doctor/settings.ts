import { formatCount } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { loadProfile } from "../../io/files/profile.ts";
import { createGuard } from "../../io/http/guard.ts";
import { SETTINGS } from "../../io/setting-list.ts";
import type { Settings } from "../../io/settings.ts";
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
  await createGuard(settings).close();
  if (!settings.allowHttp) return [];
  return [
    warning("Credentials may go to upstreams over plain HTTP.", "In production, unset TOOLGRANT_ALLOW_HTTP."),
  ];
}

/** `names` are the environment's variables. A malformed value never gets here: reading the settings has thrown. */
export async function checkSettings(settings: Settings, names: string[]): Promise<DoctorResult[]> {
  return [
    ...unknownSettings(names),
    ...(await runCheck(() => checkNetwork(settings))),
    ...(await runCheck(() => [
      ok(`${formatCount(loadProfile(settings).templates.size, "template")} can be read.`),
    ])),
  ];
}
