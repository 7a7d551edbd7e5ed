import type { ReactNode } from "react";
import { Link } from "wouter";
import { Card, Page } from "../../components/page.tsx";
import { QueryView } from "../../components/states.tsx";
import { useOperation } from "../../data/queries.ts";
import { ConnectorTable } from "../connectors/list.tsx";
import { ActivityCard } from "./activity.tsx";
import { QueuesCard } from "./queues.tsx";
import { SyncCard } from "./sync.tsx";

const MAX_CONNECTORS_SHOWN = 8;

export function OverviewPage(): ReactNode {
  const status = useOperation("status", {});
  return (
    <Page title="Overview">
      <QueryView query={status}>
        {(data) => (
          <>
            <div className="columns">
              <QueuesCard status={data} isStale={status.isError} />
              <SyncCard status={data} />
            </div>
            <ActivityCard />
            <Card
              title="Connectors"
              actions={
                data.connectors.length > MAX_CONNECTORS_SHOWN && (
                  <Link href="/connectors">All {data.connectors.length}</Link>
                )
              }
            >
              <ConnectorTable
                connectors={data.connectors
                  .toSorted((a, b) => Number(!a.nextStep) - Number(!b.nextStep))
                  .slice(0, MAX_CONNECTORS_SHOWN)}
              />
            </Card>
          </>
        )}
      </QueryView>
    </Page>
  );
}
