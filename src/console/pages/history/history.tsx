import type { ReactNode } from "react";
import { HISTORY_KINDS, type HistoryKind, NOTABLE_KINDS } from "../../../core/status/history-kinds.ts";
import { formatCount, shortRevision } from "../../../core/text/format.ts";
import type { InputOf, OutputOf } from "../../../sdk/index.ts";
import { Filters } from "../../components/filters.tsx";
import { Card, Collapsible, Page } from "../../components/page.tsx";
import { Banner, EmptyState, ErrorBanner, QueryView } from "../../components/states.tsx";
import { Pager, Table } from "../../components/table.tsx";
import { Code, CodeBlock } from "../../components/text.tsx";
import { Timestamp } from "../../components/time.tsx";
import { api } from "../../data/api.ts";
import { useAction, useOperation } from "../../data/queries.ts";
import { useQueryString } from "../../data/query-string.ts";
import { describeAct, summariseDetails } from "./acts.ts";

type History = OutputOf<"history">;
type Generation = History["generations"][number];

const KIND_LABELS: Record<HistoryKind, string> = {
  applied: "applied changes",
  holds: "holds",
  keys: "keys",
  approvals: "approvals",
  other: "other acts",
  runs: "runs",
  "sign-ins": "sign-ins",
};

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

function AppliedCard({ generations }: Pick<History, "generations">): ReactNode {
  return (
    <Card title="Applied">
      <Table
        label="Applied"
        rows={generations}
        rowKey={({ id }) => id}
        empty={null}
        columns={{
          Time: ({ at }) => <Timestamp at={at} />,
          Revision: ({ revision }) => revision && <Code>{shortRevision(revision)}</Code>,
          Author: ({ author }) => author,
          "Applied by": ({ by }) => by,
          Summary: ({ summary }) => summary,
          Changes: (generation) => <GenerationChanges {...generation} />,
        }}
      />
    </Card>
  );
}

function ActsCard({ acts }: Pick<History, "acts">): ReactNode {
  return (
    <Card title="Done outside git">
      <Table
        label="Acts"
        rows={acts}
        rowKey={(event) => JSON.stringify(event)}
        empty={null}
        columns={{
          Time: ({ at }) => <Timestamp at={at} />,
          By: ({ by }) => by,
          Act: ({ action, details }) => (
            <>
              {describeAct(action, details)}{" "}
              <small>
                <Code>{action}</Code>
              </small>
            </>
          ),
          Details: ({ details }) => (
            <Collapsible summary={summariseDetails(details)}>
              <CodeBlock value={details} />
            </Collapsible>
          ),
        }}
      />
    </Card>
  );
}

function VerificationResult({ problem, verified, head }: OutputOf<"audit_verify">): ReactNode {
  if (problem) return <ErrorBanner error={problem} />;
  const advice = head ? ` Keep its head elsewhere, to notice a rewrite later: \`${head}\`` : "";
  return <Banner tone="good">{`The chain of ${formatCount(verified, "event")} is whole.${advice}`}</Banner>;
}

export function HistoryPage(): ReactNode {
  const [{ show, by, search, since, until, cursor }] = useQueryString();
  const kinds = show === undefined ? NOTABLE_KINDS : show === "everything" ? HISTORY_KINDS : [show];
  const input = { kinds, by, search, since, until, cursor } as InputOf<"history">;
  const history = useOperation("history", input, { keepPrevious: true });
  const isFiltered = Boolean(show ?? by ?? search ?? since ?? until ?? cursor);
  const verify = useAction({ mutationFn: () => api.auditVerify({}) });
  const check = (
    <button type="button" aria-busy={verify.isPending} onClick={() => verify.mutate()}>
      Verify the audit trail
    </button>
  );
  return (
    <Page
      title="History"
      description="Applied changes, and what was done outside git, newest first. Runs and sign-ins are shown only on request."
      actions={check}
    >
      <div role="status">
        <ErrorBanner error={verify.error} />
        {verify.data && <VerificationResult {...verify.data} />}
      </div>
      <Filters
        by={{
          show: {
            label: "Show",
            options: [["", "notable"], ...Object.entries(KIND_LABELS), "everything"],
          },
          by: "By",
          search: "Search",
          since: { label: "From", time: true },
          until: { label: "Until", time: true },
        }}
      />
      <QueryView query={history}>
        {({ generations, acts, next }) => (
          <>
            {generations.length + acts.length === 0 && (
              <EmptyState title={isFiltered ? "Nothing matches." : "Nothing has been applied yet."} />
            )}
            {acts.length > 0 && <ActsCard acts={acts} />}
            {generations.length > 0 && <AppliedCard generations={generations} />}
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
