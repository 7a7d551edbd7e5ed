// The broker words a refusal for a model. The playground and the chat show a person these sentences instead.

import type { ReactNode } from "react";
import { ownValue } from "../../../core/json.ts";
import type { RefusalCode } from "../../../core/policy/decision.ts";
import { CodeBlock, EscapedText } from "../../components/text.tsx";
import { requestPath } from "../approvals/path.ts";
import { connectionPath } from "../connections/path.ts";

interface Wording {
  headline: string;
  /** Matches the part of the broker's message that the code alone does not say, such as which argument is wrong. */
  facts?: RegExp;
  advice?: string;
}

/** The sentence that says what the upstream did. The ones after it advise the model. */
const CAUSE = /^(?:The call had no effect\. )?(.*?\.)(?: |$)/s;
const CHECK_FIRST = "If the tool changes anything, check whether it did before you call again.";

const WORDINGS: Record<RefusalCode, Wording> = {
  not_granted: {
    headline: "This tool is not available to you.",
    facts: /^(Your access to this tool expired at \S+)/,
    advice: "An administrator can grant it.",
  },
  revoked: {
    headline: "A hold has stopped your access to this tool.",
    advice: "An administrator can restore it.",
  },
  connector_disabled: {
    headline: "This tool's connector is disabled.",
    advice: "An administrator can enable it.",
  },
  tool_changed: {
    headline: "This tool has changed on its server.",
    advice: "It is blocked until an administrator reviews it again.",
  },
  not_verified: {
    headline: "This tool has not been confirmed with its server yet.",
    advice: "Try again later.",
  },
  invalid_arguments: {
    headline: "The arguments do not fit this tool.",
    facts: /^(.*?)(?: Send simpler ones, or tell the user\.)?$/s,
  },
  argument_not_allowed: {
    headline: "Your access does not cover these arguments.",
    facts: /^(.*) Change the arguments to fit/s,
  },
  provider_denied: {
    headline: "That provider is not available to you.",
    advice: "An administrator can connect it, or open it to you.",
  },
  request_required: {
    headline: "This call was not made, because its access is given on request.",
    advice: "Ask for it, and call again once that is approved.",
  },
  approval_required: { headline: "This call was not made, because it needs an approval." },
  connection_required: {
    headline: "This call was not made, because it needs your own account.",
    advice: "Connect that, and then call again.",
  },
  overloaded: {
    headline: "The call was not made.",
    facts: /(?:not made:|approval, and) (.*?\.)/,
    advice: "Try again shortly.",
  },
  budget_exhausted: { headline: "This run has made all the calls that its budget allows." },
  rate_limited: {
    headline: "You have reached the limit on how often you may call this tool.",
    advice: "Wait, then try again.",
  },
  run_blocked: {
    headline: "The call was not made, because an earlier one is still running or may have taken effect.",
    advice: "If that one has no outcome, an administrator must resolve it first.",
  },
  source_state_required: { headline: "Calls of this run must say which code they come from." },
  upstream_unreachable: { headline: "The call was not sent.", facts: CAUSE, advice: "Try again later." },
  upstream_refused: {
    headline: "The tool's server refused the call, so it had no effect.",
    facts: CAUSE,
    advice: "If the arguments are right, an administrator can find out more from the receipt.",
  },
  outcome_unknown: { headline: "The outcome of this call is unknown.", facts: CAUSE, advice: CHECK_FIRST },
  result_rejected: {
    headline: "The tool ran, but its result is withheld.",
    facts: /^The result was rejected: (.*?\.)(?: |$)/s,
    advice: CHECK_FIRST,
  },
  store_unavailable: {
    headline: "The call was not made, because toolgrant cannot reach its database.",
    advice: "Try again later.",
  },
};

const REJECTED: Wording = {
  headline: "This call was not made, because its request for approval was rejected.",
  advice: "The same call can be asked for again an hour after that.",
};

/** A newer server may have codes that this page does not know. */
const UNKNOWN: Wording = { headline: "The call did not complete." };

const wordingOf = (code: string): Wording => ownValue<Wording>(WORDINGS, code) ?? UNKNOWN;

export const refusalHeadline = (code: string): string => wordingOf(code).headline;

/** The broker may end its message with a line that quotes the upstream's own, as a JSON string. */
const SERVER_MESSAGE = /\nThe server's own message follows\.[^"]*(".*")$/s;

/** The broker says this when a server has turned down a person's own token. Its first line is its own. */
const RELINK_ADVICE = /^.*can link their own account again/;

/** The broker names the Grant that can be asked for. */
const GRANT_ON_REQUEST = /^The call was not made: it needs the access "([^"]+)"/;

interface RefusalProps {
  code: string;
  /** What the broker told the model. */
  text: string;
}

/** The broker gives a rejected call the same code as one that waits. */
export const awaitsApproval = ({ code, text }: RefusalProps): boolean =>
  code === "approval_required" && !text.startsWith("A person has rejected");

/** It opens a new tab, so that the form or the chat stays: a login leaves the console, and an approval takes a while. */
function NextStepLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <div className="row">
      <a className="button primary" href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    </div>
  );
}

/** `tool` is the name that was called. */
export function RefusalBanner({ code, text, tool }: RefusalProps & { tool: string }): ReactNode {
  const needsConnection = code === "connection_required";
  const mayReconnect = RELINK_ADVICE.test(text);
  const isWaiting = awaitsApproval({ code, text });
  const isRejected = code === "approval_required" && !isWaiting;
  const { headline, facts, advice } = isRejected ? REJECTED : wordingOf(code);
  const found = facts?.exec(text)?.[1]?.replace(/^./, (first) => first.toUpperCase());
  const next = mayReconnect ? "If it keeps happening, connect your account again." : advice;
  const toRequest = code === "request_required" && GRANT_ON_REQUEST.exec(text)?.[1];
  const [connector = ""] = tool.split("__");
  const fromServer = SERVER_MESSAGE.exec(text)?.[1];
  return (
    <>
      <div className={`banner ${isWaiting || needsConnection || toRequest ? "warn" : "bad"}`}>
        <strong>{headline}</strong> <EscapedText>{[found, next].filter(Boolean).join(" ")}</EscapedText>
      </div>
      {(needsConnection || mayReconnect) && (
        <NextStepLink href={connectionPath(connector)}>Connect your {connector} account</NextStepLink>
      )}
      {toRequest && <NextStepLink href={requestPath(toRequest)}>Ask for access</NextStepLink>}
      {fromServer && (
        <>
          <small>The server's own message:</small>
          <CodeBlock value={JSON.parse(fromServer)} />
        </>
      )}
    </>
  );
}
