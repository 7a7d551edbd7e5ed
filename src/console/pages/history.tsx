import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { escapeLine } from "../../core/text/escape.ts";
import { formatCount, shortRevision } from "../../core/text/format.ts";
import type { OutputOf } from "../../sdk/index.ts";
import { Card, Collapsible, Page } from "../components/page.tsx";
import { Banner, EmptyState, ErrorBanner, QueryView } from "../components/states.tsx";
import { PAGE_SIZE, Table } from "../components/table.tsx";
import { Code, CodeBlock } from "../components/text.tsx";
import { Timestamp } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useOperation } from "../data/queries.ts";

type Generation = OutputOf<"history">["generations"][number];

function GenerationChanges({ changes, created, updated, deleted }: Generation): ReactNode {
  const amount = created + updated + deleted;
  const lines = changes.map(({ action, kind, name }) => `${action} ${kind}/${name}`);
  if (amount <= 1) return lines[0] ?? "None";
  return (
    <Collapsible summary={formatCount(amount, "change")}>
      <CodeBlock value={[...lines, ...(amount > lines.length ? ["…"] : [])].join("\n")} />
    </Collapsible>
  );
}

function summariseDetails(details: object): string {
  const words = Object.values(details).filter((value) => typeof value === "string");
  return escapeLine(words.slice(0, 3).join(" · ").slice(0, 80)) || "Show";
}

function VerificationResult({ problem, verified, head }: OutputOf<"audit_verify">): ReactNode {
  if (problem) return <ErrorBanner error={problem} />;
  const advice = head ? ` Keep its head elsewhere, to notice a rewrite later: \`${head}\`` : "";
  return <Banner tone="good">{`The chain of ${formatCount(verified, "event")} is whole.${advice}`}</Banner>;
}

export function HistoryPage(): ReactNode {
  const history = useOperation("history", { limit: PAGE_SIZE });
  const verify = useMutation({ mutationFn: () => api.auditVerify({}) });
  const check = (
    <button type="button" aria-busy={verify.isPending} onClick={() => verify.isPending || verify.mutate()}>
      Verify the audit trail
    </button>
  );
  return (
    <Page
      title="History"
      description="The latest applied changes, and what was done outside git."
      actions={check}
    >
      <div role="status">
        <ErrorBanner error={verify.error} />
        {verify.data && <VerificationResult {...verify.data} />}
      </div>
      <QueryView query={history}>
        {({ generations, acts }) => (
          <>
            <Card title="Applied">
              <Table
                label="Applied"
                rows={generations}
                rowKey={({ id }) => id}
                empty={<EmptyState title="Nothing has been applied yet." />}
                columns={{
                  Time: ({ at }) => <Timestamp at={at} />,
                  Revision: ({ revision }) => revision && <Code>{shortRevision(revision)}</Code>,
                  By: ({ by }) => by,
                  Summary: ({ summary }) => summary,
                  Changes: (generation) => <GenerationChanges {...generation} />,
                }}
              />
            </Card>
            <Card title="Acts">
              <Table
                label="Acts"
                rows={acts.filter(({ action }) => action !== "apply")}
                rowKey={(event) => JSON.stringify(event)}
                empty={<EmptyState title="There has been no other act lately." />}
                columns={{
                  Time: ({ at }) => <Timestamp at={at} />,
                  By: ({ by }) => by,
                  Act: ({ action }) => <Code>{action}</Code>,
                  Details: ({ details }) => (
                    <Collapsible summary={summariseDetails(details)}>
                      <CodeBlock value={details} />
                    </Collapsible>
                  ),
                }}
              />
            </Card>
          </>
        )}
      </QueryView>
    </Page>
  );
}
