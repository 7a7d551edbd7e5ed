// The overview's "Needs a person" card.
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Card, Collapsible } from "../../components/page.tsx";
import { Banner, EmptyState, ErrorBanner, Loading } from "../../components/states.tsx";
import { formatQueueCount, useQueueCounts } from "../../data/queue-counts.ts";

export function QueuesCard({ status }: { status: OutputOf<"status"> }): ReactNode {
  const { unresolved, approvals, drift, holds, error } = useQueueCounts(true);
  const unready = status.connectors.filter(({ nextStep }) => nextStep !== null).length;
  const queues = [
    [unresolved, "bad", "/unresolved", "Unresolved calls", "Find out whether they took effect"],
    [approvals, "info", "/approvals", "Approvals", "Calls that wait for a decision"],
    [drift, "warn", "/drift", "Drift", "Differences from what was applied"],
    [unready, "warn", "/connectors", "Connectors", "A step is missing"],
    [holds, "warn", "/holds", "Holds", "Access that is stopped for now"],
  ] as const;
  const waiting = queues.filter(([amount]) => amount);
  const isKnown = queues.every(([amount]) => amount !== undefined);
  const isClear = waiting.length === 0;
  return (
    <Card title="Needs a person">
      <ErrorBanner error={error} />
      {!isKnown && !error && isClear && <Loading />}
      {isKnown && isClear && status.connectors.length === 0 && (
        <EmptyState title="Nothing is governed yet.">
          <Link href="/connect">Connect a server</Link> to begin.
        </EmptyState>
      )}
      {isKnown && isClear && status.connectors.length > 0 && (
        <EmptyState title="Nothing is waiting.">No unresolved call, approval, drift or hold.</EmptyState>
      )}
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
      {status.warnings.length > 0 && (
        <Collapsible summary={formatCount(status.warnings.length, "warning")}>
          {status.warnings.map((warning) => (
            <Banner key={warning} tone="warn">
              {warning}
            </Banner>
          ))}
        </Collapsible>
      )}
    </Card>
  );
}
