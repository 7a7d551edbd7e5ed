// The overview's "Needs a person" card.
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Status } from "../../../core/status/format.ts";
import { sinkCondition } from "../../../core/status/sink-lag.ts";
import { formatCount } from "../../../core/text/format.ts";
import { Card, Collapsible } from "../../components/page.tsx";
import { Banner, EmptyState, ErrorBanner, Loading } from "../../components/states.tsx";
import { formatQueueCount, useQueueCounts } from "../../data/queue-counts.ts";
import { unappliedRevision } from "./sync.tsx";

const MAX_OPEN_WARNINGS = 3;

/** Why commits are not being applied, if they are not. */
function describeSyncStop(status: Status): string | undefined {
  const stall = status.conditions.find(({ type }) => type === "Stalled")?.reason;
  if (status.suspended) return "Syncing is suspended.";
  if (stall === undefined) return undefined;
  if (stall === "NoController") return "No controller is running.";
  if (stall === "FetchFailed") return "The repository cannot be fetched.";
  return unappliedRevision(status) ? "The newest commit was refused." : "Syncing has stalled.";
}

function Warnings({ warnings }: Pick<Status, "warnings">): ReactNode {
  const banners = warnings.map((warning) => (
    <Banner key={warning} tone="warn">
      {warning}
    </Banner>
  ));
  if (warnings.length <= MAX_OPEN_WARNINGS) return banners;
  return <Collapsible summary={formatCount(warnings.length, "warning")}>{banners}</Collapsible>;
}

function AllClear({ conditions: [ready], connectors }: Status): ReactNode {
  if (ready?.reason === "Syncing" || ready?.reason === "Discovering")
    return <EmptyState title="Not known yet.">{ready.message}</EmptyState>;
  if (connectors.length > 0)
    return (
      <EmptyState title="Nothing is waiting.">No unresolved call, approval, known drift or hold.</EmptyState>
    );
  return (
    <EmptyState title="Nothing is governed yet.">
      <Link href="/connect">Connect a server</Link> to begin.
    </EmptyState>
  );
}

/** `isStale` means that `status` could not be read again, so it may be out of date. */
export function QueuesCard({ status, isStale }: { status: Status; isStale: boolean }): ReactNode {
  const { unresolved, approvals, drift, holds, error } = useQueueCounts(true);
  const unready = status.connectors.filter(({ nextStep }) => nextStep !== null);
  const unreachable = unready.filter(({ state }) => state === "unreachable").length;
  // One that is being discovered waits for the controller, and not for a person.
  const discovering = unready.filter(
    ({ state, nextStep }) => state === "validating" && nextStep === "discovery",
  );
  const unfinished = unready.length - unreachable - discovering.length;
  const { sinks = [] } = status;
  const stuckSinks = sinks.filter((sink) => sinkCondition(sink) !== "delivering").length;
  const queues = [
    [unresolved, "bad", "/unresolved", "Unresolved calls", "Find out whether they took effect"],
    [unreachable, "bad", "/connectors?state=unreachable", "Unreachable", "Connectors whose calls fail"],
    [stuckSinks, "bad", "/sinks", "Sinks", "Failing, or far behind"],
    [approvals, "info", "/approvals", "Approvals", "Requests that wait for a decision"],
    [drift, "warn", "/drift", "Drift", "Differences from what was applied"],
    [unfinished, "warn", "/connectors", "Connectors", "A step is missing"],
    [holds, "warn", "/holds", "Holds", "Access that is stopped for now"],
  ] as const;
  const waiting = queues.filter(([amount]) => amount);
  const unapplied = new Set(status.unapplied.map(({ message }) => message));
  // These warnings would only repeat the row of unresolved calls, and the card about syncing.
  const warnings = status.warnings.filter(
    (text) => !(unresolved && text.includes("--outcome unresolved")) && !unapplied.has(text),
  );
  const syncStop = describeSyncStop(status);
  const isUnsure = isStale || error !== null;
  const isClear = !syncStop && !isUnsure && waiting.length === 0 && status.warnings.length === 0;
  const isLoaded = queues.every(([amount]) => amount !== undefined);
  return (
    <Card title="Needs a person">
      {syncStop && (
        <Banner tone={status.suspended ? "warn" : "bad"}>
          <strong>{syncStop}</strong> Changes in git are not being applied.
        </Banner>
      )}
      {unapplied.size > 0 && (
        <Banner tone="warn">
          <strong>A commit was applied only in part.</strong> See Sync for what is left out.
        </Banner>
      )}
      {isUnsure && (
        <ErrorBanner
          error={{ message: "More may be waiting than is shown here.", hint: error?.message ?? "" }}
        />
      )}
      {isClear && (isLoaded ? <AllClear {...status} /> : <Loading />)}
      {waiting.length > 0 && (
        <ul className="queues">
          {waiting.map(([amount = 0, tone, href, label, description]) => (
            <li key={href}>
              <Link href={href}>
                <span className={`amount ${tone}`}>{formatQueueCount(amount)}</span> <strong>{label}</strong>{" "}
                <small>{description}</small>
              </Link>
            </li>
          ))}
        </ul>
      )}
      <Warnings warnings={warnings} />
    </Card>
  );
}
