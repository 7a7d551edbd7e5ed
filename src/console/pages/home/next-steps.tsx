// What the person must do before their agents can work, if anything.
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount, truncatedList } from "../../../core/text/format.ts";
import { approvalPath } from "../../components/links.tsx";
import { Card } from "../../components/page.tsx";
import { Banner, Loading } from "../../components/states.tsx";
import { EscapedText } from "../../components/text.tsx";
import { type CurrentUser, useOperation } from "../../data/queries.ts";
import { connectionPath } from "../connections/path.ts";
import { useOwnApprovals } from "./approvals.tsx";
import { useOwnCalls } from "./calls.tsx";
import { useOwnSignIns } from "./sign-ins.tsx";
import { useOwnTools } from "./tools.tsx";

interface Step {
  title: string;
  detail: string;
  href?: string;
}

const MAX_CONNECTIONS_NAMED = 3;
const MAX_GROUPS_NAMED = 5;

/** Undefined until all that they depend on is known. */
function useNextSteps(me: CurrentUser): { steps: Step[] | undefined; isUnsure: boolean } {
  const [tools, calls, signIns] = [useOwnTools(), useOwnCalls(), useOwnSignIns()];
  const connections = useOperation("my_connections", {});
  const { approvals, error } = useOwnApprovals(me);
  const isUnsure = error !== null || [tools, calls, signIns, connections].some(({ isError }) => isError);
  if (!tools.data || !calls.data || !signIns.data || !connections.data || !approvals)
    return { steps: undefined, isUnsure };

  const steps: Step[] = [];
  const toDecide = approvals.filter(({ may }) => may.approve);
  if (toDecide[0]) {
    const noun = toDecide.every(({ kind }) => kind === "call") ? "call" : "request";
    const title = `Decide on ${formatCount(toDecide.length, noun)}`;
    const href = toDecide.length === 1 ? approvalPath(toDecide[0].id) : "/approvals";
    steps.push({ title, detail: "Somebody is waiting for your approval.", href });
  }
  const hasCalled = calls.data.calls.length > 0;
  const hasClient = me.signsClientsIn && me.keyId === null ? signIns.data.signIns.length > 0 : hasCalled;
  if (tools.data.access.length === 0 && !tools.data.requestable?.length) {
    const groups = me.groups.length === 0 ? "no group" : truncatedList(me.groups, MAX_GROUPS_NAMED);
    const title = me.admin ? "Grant yourself some tools" : "Ask an administrator for tools";
    steps.push({ title, detail: `None is available to ${me.subject}, who is in ${groups}.` });
  } else if (!hasClient) {
    const detail = hasCalled ? "If it is set up already, sign in from it again." : "The steps are below.";
    steps.push({ title: "Set up your client", detail });
  }
  const unlinked = connections.data.connections.filter(({ state }) => state !== "connected");
  for (const { connector, state } of unlinked.slice(0, MAX_CONNECTIONS_NAMED)) {
    const detail = state === "expired" ? "Your connection has expired." : "Its tools act as you.";
    steps.push({ title: `Connect your ${connector} account`, detail, href: connectionPath(connector) });
  }
  if (unlinked.length > MAX_CONNECTIONS_NAMED) {
    const title = `Connect ${formatCount(unlinked.length - MAX_CONNECTIONS_NAMED, "more account")}`;
    steps.push({ title, detail: "They are listed below." });
  }
  return { steps, isUnsure };
}

export function NextSteps({ me }: { me: CurrentUser }): ReactNode {
  const { steps, isUnsure } = useNextSteps(me);
  // The card whose query failed shows the error.
  if (!steps?.length && isUnsure) return null;
  if (!steps) return <Loading />;
  if (steps.length === 0) return <Banner tone="good">You are set up, and nothing is waiting for you.</Banner>;
  return (
    <Card title="Do this next">
      <ol className="next-steps">
        {steps.map(({ title, detail, href }) => (
          <li key={title}>
            <strong>{href ? <Link href={href}>{title}</Link> : title}</strong>{" "}
            <small>
              <EscapedText>{detail}</EscapedText>
            </small>
          </li>
        ))}
      </ol>
    </Card>
  );
}
