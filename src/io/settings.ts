import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Fault } from "../core/fault.ts";
import { parseDuration } from "../core/text/duration.ts";
import { quoted } from "../core/text/escape.ts";
import { readVaultSettings, type VaultSettings } from "./secrets/vault-settings.ts";
import type { SettingName } from "./setting-list.ts";

type Environment = Readonly<Record<string, string | undefined>>;

/** Everything that the operator sets in the environment. No other module reads a TOOLGRANT_ variable. */
export interface Settings {
  home: string;
  databaseUrl: string | undefined;
  /** The variables that decide on TLS to the database, such as PGSSLMODE. */
  databaseEnv: Environment;
  /** Treat the database as behind a pooler, even if it does not look so. */
  databasePooler: boolean;
  keyFile: string | undefined;
  secretsDir: string | undefined;
  /** The value of `TOOLGRANT_SECRET_<name>`. */
  secretFromEnv(name: string): string | undefined;
  secretNames: string[];
  vault: VaultSettings | undefined;
  templatesDir: string | undefined;
  strict: boolean;
  allowNetworks: string[];
  allowHttp: boolean;
  /** May hold a password. */
  egressProxy: string | undefined;
  /** Browser origins that may reach the broker. */
  allowOrigins: string[];
  /** Addresses or CIDRs, unchecked: the proxies whose `X-Forwarded-For` is believed. */
  trustedProxies: string[];
  publicUrl: string | undefined;
  adminGroups: string[];
  /** The toolgrant server that commands use in place of the database. */
  url: string | undefined;
  token: string | undefined;
  webhookSecret: string | undefined;
  forgeTokenFile: string | undefined;
  /** Unchecked. */
  forgeUrl: string | undefined;
  modelUrl: string | undefined;
  modelKey: string | undefined;
  modelName: string | undefined;
  /** In milliseconds. */
  modelTimeout: number | undefined;
  /** Overrides every Connector's own budget of tool rounds. */
  toolRounds: number | undefined;
  /**
   * `arguments`, `results` or both: what receipts keep in addition to the default, which is the arguments
   * that a rule checks and the arguments of writes.
   */
  record: string[];
  /** How long the audit trail is kept, in milliseconds. Undefined means for ever. */
  keep: number | undefined;
  callsPerCaller: number;
  callsPerBroker: number;
  logLevel: string;
}

/** Node's `fetch` gives up on a silent server after this long anyway. */
const MAX_TIMEOUT = 300_000;
/** Somebody who means months may write `12m`, which is minutes, and pruning cannot be undone. */
const MIN_KEEP = 86_400_000;
const MAX_KEEP = 36_500 * 86_400_000;
const DATABASE_VARIABLE = /^(PG(?!PASSWORD$)[A-Z]+|HOME|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/;

function invalid(name: string, value: string, expected: string): Fault {
  return new Fault("invalid_setting", `TOOLGRANT_${name} is ${quoted(value)}.`, `Set it to ${expected}.`);
}

export function readSettings(env: Environment, cwd = process.cwd()): Settings {
  const text = (name: SettingName): string | undefined => env[`TOOLGRANT_${name}`] || undefined;
  const path = (name: SettingName): string | undefined => text(name) && resolve(cwd, text(name) ?? "");
  const list = (name: SettingName): string[] => text(name)?.match(/[^\s,]+/g) ?? [];
  const choice = (name: SettingName, choices: string[], fallback: string): string => {
    const value = text(name) ?? fallback;
    if (!choices.includes(value)) throw invalid(name, value, `one of ${choices.join(", ")}`);
    return value;
  };
  const choiceList = (name: SettingName, choices: string[]): string[] => {
    if (list(name).every((item) => choices.includes(item))) return list(name);
    throw invalid(name, text(name) ?? "", `any of ${choices.join(", ")}, with commas between`);
  };
  const positiveInteger = (name: SettingName, fallback: number): number => {
    const value = text(name) ?? String(fallback);
    if (!/^[1-9][0-9]{0,8}$/.test(value)) throw invalid(name, value, "a whole number above 0");
    return Number(value);
  };
  const duration = (name: SettingName, min: number, max: number, expected: string): number | undefined => {
    const value = text(name);
    if (value === undefined) return undefined;
    const parsed = parseDuration(value) ?? 0;
    if (parsed >= min && parsed <= max) return parsed;
    throw invalid(name, value, expected);
  };
  const url = (name: SettingName): string | undefined => {
    const value = text(name);
    if (value && !/^https?:$/.test(URL.parse(value)?.protocol ?? ""))
      throw invalid(name, value, "an HTTP(S) URL");
    return value?.replace(/\/$/, "");
  };

  return {
    home: path("HOME") ?? join(env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "toolgrant"),
    databaseUrl: text("DATABASE_URL"),
    databaseEnv: Object.fromEntries(Object.entries(env).filter(([name]) => DATABASE_VARIABLE.test(name))),
    databasePooler: choice("DATABASE_POOLER", ["true", "false"], "false") === "true",
    keyFile: path("KEY_FILE"),
    secretsDir: path("SECRETS_DIR"),
    secretFromEnv: (name) => text(`SECRET_${name}`),
    secretNames: Object.keys(env)
      .flatMap((name) => /^TOOLGRANT_SECRET_([A-Z0-9_]+)$/.exec(name)?.[1] ?? [])
      .sort(),
    vault: readVaultSettings(text, cwd),
    templatesDir: path("TEMPLATES_DIR"),
    strict: choice("STRICT", ["true", "false"], "false") === "true",
    allowNetworks: list("ALLOW_NETWORKS"),
    allowHttp: choice("ALLOW_HTTP", ["true", "false"], "false") === "true",
    egressProxy: text("EGRESS_PROXY"),
    allowOrigins: list("ALLOW_ORIGINS"),
    trustedProxies: list("TRUSTED_PROXIES"),
    publicUrl: url("PUBLIC_URL"),
    // The name of a group may have spaces.
    adminGroups:
      text("ADMIN_GROUPS")
        ?.split(",")
        .map((group) => group.trim()) ?? [],
    url: url("URL"),
    token: text("TOKEN"),
    webhookSecret: text("WEBHOOK_SECRET"),
    forgeTokenFile: path("FORGE_TOKEN_FILE"),
    forgeUrl: text("FORGE_URL"),
    modelUrl: url("MODEL_URL"),
    modelKey: text("MODEL_KEY")?.trim(),
    modelName: text("MODEL"),
    modelTimeout: duration("MODEL_TIMEOUT", 1, MAX_TIMEOUT, "a time up to 5m, such as 90s"),
    toolRounds: text("TOOL_ROUNDS") === undefined ? undefined : positiveInteger("TOOL_ROUNDS", 1),
    record: choiceList("RECORD", ["arguments", "results"]),
    keep: duration("KEEP", MIN_KEEP, MAX_KEEP, "a time from 1d to 36500d, such as 400d"),
    callsPerCaller: positiveInteger("CALLS_PER_CALLER", 256),
    callsPerBroker: positiveInteger("CALLS_PER_BROKER", 4096),
    logLevel: choice("LOG_LEVEL", ["debug", "info", "warn", "error", "silent"], "info"),
  };
}
