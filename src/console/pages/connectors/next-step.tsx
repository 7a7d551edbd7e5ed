// What a Connector needs next. The server's own advice names commands, so the steps that the console can take are
// worded here.
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Banner } from "../../components/states.tsx";
import { EscapedText } from "../../components/text.tsx";

type Details = OutputOf<"connector_show">;

interface Advice {
  text: string;
  /** A link's label, and its path below the Connector's page. */
  link?: [label: string, path: string];
}

const REVIEW_AND_GRANT = "edit?for=grant";

function reviewAdvice({ status: { quarantined, revisions, tools } }: Details): Advice {
  const link: Advice["link"] = ["Review again", "refresh"];
  if (tools.reviewed === 0)
    return {
      text: "None of its tools has been reviewed, so none can be called.",
      link: ["Review its tools", REVIEW_AND_GRANT],
    };
  const waiting = revisions.findLast(({ state }) => state === "waiting");
  if (quarantined.length === 0)
    return {
      text: `Its credential's revision "${waiting?.label}" takes over once the tools are reviewed with it.`,
      link,
    };
  return {
    text: `The server has changed or dropped ${formatCount(quarantined.length, "tool")} since the Review. A quarantined tool cannot be called.`,
    link,
  };
}

function adviceFor(details: Details): Advice | undefined {
  const { nextStep, problem, revisions, tools } = details.status;
  const link: Advice["link"] = ["Edit its credential", "edit?step=credential"];
  if (nextStep === "credential" && details.spec.auth.type === "none")
    return { text: "Its server needs a credential.", link };
  if (!details.spec.enabled) return { text: "It is disabled, so none of its tools can be called." };
  if (problem) return undefined;
  if (nextStep === "review" || (nextStep === "grant" && tools.reviewed === 0)) return reviewAdvice(details);
  if (nextStep === "discovery") return { text: "Its tools are being discovered." };
  if (nextStep === "grant")
    return {
      text: "Nobody has been granted any of its tools.",
      link: ["Choose who may call them", REVIEW_AND_GRANT],
    };
  if (nextStep !== "credential") return undefined;

  const held = revisions.find(({ state, held }) => state === "active" && held);
  return held
    ? {
        text: `Revision "${held.label}" is held, so calls are refused. Put a new secret in place, and give it a new revision.`,
        link,
      }
    : { text: "Its secret has not been stored yet. The next sync stores it." };
}

export function NextStepBanner({ details }: { details: Details }): ReactNode {
  const { name, advice, problem } = details.status;
  const own = adviceFor(details);
  if (own === undefined) return advice && advice !== problem?.hint && <Banner tone="warn">{advice}</Banner>;
  return (
    <Banner tone="warn">
      <p>
        <EscapedText>{own.text}</EscapedText>
      </p>
      {own.link && (
        <Link className="button small" href={`/connectors/${name}/${own.link[1]}`}>
          {own.link[0]}
        </Link>
      )}
    </Banner>
  );
}
