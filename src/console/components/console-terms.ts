// The server words each message once, for the command line and the API. This puts one into the console's terms.
import { ownValue } from "../../core/json.ts";
import { formatWithOffset } from "./time.tsx";

const OVERVIEW = "the Overview page";
const ON_CONNECTOR = "on the Connector's page";

/** Where the console does each command's job. */
const PLACES: Record<string, string> = {
  access: "the Access page",
  approvals: "the Approvals page",
  calls: "the Calls page",
  catalog: "the Connectors page",
  connections: "the Home page",
  drift: "the Drift page",
  grant: `“Grant tools” ${ON_CONNECTOR}`,
  key: "the Keys page",
  login: `“Log in” ${ON_CONNECTOR}`,
  providers: "the Providers page",
  request: "the Home page",
  restore: "“Restore” on the Holds page",
  resume: `“Resume” on ${OVERVIEW}`,
  review: `“Refresh tools” or “Grant tools” ${ON_CONNECTOR}`,
  run: "the Runs page",
  sinks: "the Sinks page",
  status: OVERVIEW,
};

const COMMAND = /([Rr]un )?[`"]toolgrant ([a-z]+)[^`"]*[`"]/g;
const FIELD = /The field "([\w.]+)"/g;
/** As the server writes an instant. An example of what to type has no milliseconds, and stays as it is. */
const INSTANT = /\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g;

function replaceCommands(message: string): string {
  return message.replace(COMMAND, (whole, run: string | undefined, command: string, at: number) => {
    const place = whole.includes("--outcome unresolved") ? "the Unresolved page" : ownValue(PLACES, command);
    if (place === undefined) return `${whole} (on the command line)`;
    const before = message.slice(0, at);
    const isAside = before.endsWith(": ") && message[at + whole.length] === ".";
    const phrase = run ? `use ${place}` : isAside ? `see ${place}` : place;
    return /(^|\. )$/.test(before) ? phrase.replace(/^./, (first) => first.toUpperCase()) : phrase;
  });
}

/** Names an input field, such as `grant.to.groups.0`, by the label of the control on the screen that it is in. */
function describeField(path: string): string | undefined {
  const form = document.querySelector("dialog[open]") ?? document;
  const parts = path.split(".").filter((part) => !/^\d+$/.test(part));
  for (const [index, name] of parts.entries()) {
    const control = form.querySelector<HTMLInputElement>(`.field [name="${name}"]`);
    const label = control?.labels?.[0]?.textContent.replace(" (optional)", "");
    const inside = parts.slice(index + 1).join(".");
    if (label) return inside ? `In “${label}”, "${inside}"` : `“${label}”`;
  }
  return undefined;
}

/**
 * Replaces a command with the page that does its job, the name of an input field with its label, and an instant with
 * the reader's time. A command that has no page is kept, as are the server's settings: an operator needs those as
 * they are.
 */
export function inConsoleTerms(message: string): string {
  return replaceCommands(message)
    .replace(FIELD, (whole, path: string) => describeField(path) ?? whole)
    .replace(INSTANT, formatWithOffset);
}
