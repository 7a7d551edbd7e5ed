// The server words each message once, for the command line and the API. This puts one into the console's terms.
import { ownValue } from "../../core/json.ts";

const OVERVIEW = "the Overview page";
const ON_CONNECTOR = "on the Connector's page";

/** Where the console does each command's job. */
const PLACES: Record<string, string> = {
  access: "the Access page",
  approvals: "the Approvals page",
  calls: "the Calls page",
  catalog: "the Connectors page",
  drift: "the Drift page",
  grant: `“Grant tools” ${ON_CONNECTOR}`,
  key: "the Keys page",
  login: `“Log in” ${ON_CONNECTOR}`,
  providers: "the Providers page",
  restore: "“Restore” on the Holds page",
  resume: `“Resume” on ${OVERVIEW}`,
  review: `“Refresh tools” or “Grant tools” ${ON_CONNECTOR}`,
  run: "the Runs page",
  status: OVERVIEW,
};

const COMMAND = /([Rr]un )?[`"]toolgrant ([a-z]+)[^`"]*[`"]/g;
const FIELD = /The field "([\w.]+)"/g;

function replaceCommands(message: string): string {
  return message.replace(COMMAND, (whole, run: string | undefined, command: string, at: number) => {
    const place = ownValue(PLACES, command);
    if (place === undefined) return `${whole} (on the command line)`;
    const phrase = run ? `use ${place}` : place;
    const startsSentence = /(^|\. )$/.test(message.slice(0, at));
    return startsSentence ? phrase.replace(/^./, (first) => first.toUpperCase()) : phrase;
  });
}

/** The label of the control on the screen that has the name of this input field, such as `grant.to.groups.0`. */
function labelOf(path: string): string | undefined {
  const name = path.split(".").findLast((part) => !/^\d+$/.test(part));
  const form = document.querySelector("dialog[open]") ?? document;
  const control = form.querySelector<HTMLInputElement>(`.field [name="${name}"]`);
  return control?.labels?.[0]?.textContent.replace(" (optional)", "");
}

/**
 * Replaces a command with the page that does its job, and the name of an input field with its label. A command
 * that has no page is kept, as are the server's settings: an operator needs those as they are.
 */
export function inConsoleTerms(message: string): string {
  return replaceCommands(message).replace(FIELD, (whole, path: string) => {
    const label = labelOf(path);
    return label ? `“${label}”` : whole;
  });
}
