import type { ReactNode } from "react";
import { formatCount } from "../../../core/text/format.ts";
import type { InputOf } from "../../../sdk/index.ts";
import { Badge } from "../../components/badge.tsx";
import { ActionButton } from "../../components/dialog.tsx";
import { CheckField, type FormValues, ReasonField } from "../../components/fields.tsx";
import { Filters } from "../../components/filters.tsx";
import { CallsLink, qualifiedToolName } from "../../components/links.tsx";
import { Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../../components/table.tsx";
import { Timestamp } from "../../components/time.tsx";
import { api } from "../../data/api.ts";
import { useOperation } from "../../data/queries.ts";
import { useQueryString } from "../../data/query-string.ts";
import { RecordedArguments } from "./arguments.tsx";
import { RECEIPT_COLUMNS, type Receipt } from "./list.tsx";

export function ResolveButton({
  receipt,
  variant,
}: {
  receipt: Receipt;
  variant: "small" | "primary";
}): ReactNode {
  const { invocationId, subject } = receipt;
  async function run({ as, reason = "" }: FormValues): Promise<string> {
    if (as === "happened" || as === "not-happened") await api.callsResolve({ invocationId, as, reason });
    else await api.callsAbandon({ invocationId, reason });
    return `The call is ${as === "abandon" ? "abandoned" : "resolved"}.`;
  }
  return (
    <ActionButton
      label="Resolve"
      variant={variant}
      title={`Resolve ${qualifiedToolName(receipt)} by ${subject}`}
      confirm="Record"
      run={run}
    >
      <p>
        It was sent at <Timestamp at={receipt.at} />. Look upstream for what it did.
      </p>
      <RecordedArguments {...receipt} />
      <fieldset className="stack tight">
        <legend>What does the upstream show?</legend>
        <CheckField type="radio" name="as" value="happened" required label="It happened" />
        <CheckField type="radio" name="as" value="not-happened" label="It did not happen" />
        <CheckField type="radio" name="as" value="abandon" label="There is no telling: abandon it" />
      </fieldset>
      <ReasonField />
    </ActionButton>
  );
}

function AbandonAllButton({ filter }: { filter: Omit<InputOf<"calls_abandon">, "reason"> }): ReactNode {
  async function run({ reason = "" }: FormValues): Promise<string> {
    const { abandoned } = await api.callsAbandon({ ...filter, reason });
    return `Abandoned ${formatCount(abandoned.length, "call")}.`;
  }
  return (
    <ActionButton
      label="Abandon all that match"
      title="Abandon the matching calls"
      confirm="Abandon"
      run={run}
    >
      <p>This closes every unresolved call that the filter matches, on all pages, and unblocks their runs.</p>
      <ReasonField />
    </ActionButton>
  );
}

export function UnresolvedPage(): ReactNode {
  const [{ subject, connector, tool, run, since, until, cursor }] = useQueryString();
  const filter = { subject, connector, tool, run, since, until };
  const isFiltered = Object.values(filter).some(Boolean);
  const calls = useOperation(
    "calls_list",
    { ...filter, outcome: "unresolved", cursor, limit: PAGE_SIZE },
    { keepPrevious: true },
  );
  return (
    <Page
      title="Unresolved calls"
      description="They were sent, and may or may not have taken effect. None is sent again. A read is here only if it blocks its run."
      actions={isFiltered && Boolean(calls.data?.calls.length) && <AbandonAllButton filter={filter} />}
    >
      <Filters
        by={{
          subject: "Caller",
          connector: "Connector",
          tool: "Tool",
          run: "Run",
          since: { label: "From", time: true },
          until: { label: "Until", time: true },
        }}
      />
      <QueryView query={calls}>
        {({ calls: rows, next }) => (
          <>
            <Table
              label="Unresolved calls"
              rows={rows}
              rowKey={({ invocationId }) => invocationId}
              empty={
                isFiltered ? (
                  <EmptyState title="No call matches.">Names must match whole.</EmptyState>
                ) : (
                  <EmptyState title="No call is unresolved.">
                    One shows here when its reply is lost.
                  </EmptyState>
                )
              }
              columns={{
                ...RECEIPT_COLUMNS,
                Effect: ({ effect }) => effect && <Badge>{effect}</Badge>,
                Run: ({ run, task }) => run && <CallsLink filter={{ run }}>{task ?? run}</CallsLink>,
                Cause: ({ cause }) => cause,
                Actions: (receipt) => <ResolveButton receipt={receipt} variant="small" />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
