import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatNumber } from "../../core/text/format.ts";
import type { InputOf } from "../../sdk/index.ts";
import { Badge } from "../components/badge.tsx";
import { ActionButton } from "../components/dialog.tsx";
import { Filters } from "../components/filters.tsx";
import { CallsLink } from "../components/links.tsx";
import { Page } from "../components/page.tsx";
import { EmptyState, QueryView } from "../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../components/table.tsx";
import { Code } from "../components/text.tsx";
import { RelativeTime } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useCurrentUser, useOperation } from "../data/queries.ts";
import { useQueryString } from "../data/query-string.ts";

const STATES = ["active", "held", "blocked", "finished", "expired", "revoked"];

function FinishRunButton({ id }: { id: string }): ReactNode {
  return (
    <ActionButton
      label="Finish"
      variant="small"
      title={`Finish the run ${id}`}
      confirm="Finish"
      run={() => api.runFinish({ id }).then(() => `The run ${id} is finished.`)}
    >
      <p>Its token stops working, and so do those of its children.</p>
    </ActionButton>
  );
}

export function RunsPage(): ReactNode {
  const [{ state, run: id, project, task, dispatcher, cursor }] = useQueryString();
  const admin = useCurrentUser().data?.admin;
  const input = { state, id, project, task, dispatcher, cursor, limit: PAGE_SIZE } as InputOf<"run_list">;
  const runs = useOperation("run_list", input, { keepPrevious: true });
  const empty =
    state || id || project || task || dispatcher ? (
      <EmptyState title="No run matches." />
    ) : (
      <EmptyState title="No runs yet.">
        A run appears here when a CI job or a developer starts an agent on a task.
      </EmptyState>
    );
  return (
    <Page
      title="Runs"
      description="One agent task each, bound to a project, a role and the configuration that it started in."
    >
      <Filters
        by={{
          state: { label: "State", options: [["", "any"], ...STATES] },
          run: "Run",
          project: "Project",
          task: "Task",
          ...(admin && { dispatcher: "Started by" }),
        }}
      />
      <QueryView query={runs}>
        {({ runs: rows, next }) => (
          <>
            <Table
              label="Runs"
              rows={rows}
              rowKey={({ id }) => id}
              empty={empty}
              alignRight={["Calls"]}
              columns={{
                Run: ({ id }) => <Code>{id}</Code>,
                State: ({ state, heldBy }) => (
                  <>
                    <Badge>{state}</Badge>
                    {heldBy.map((target) => (
                      <div key={target}>
                        <small>
                          Hold on <Code>{target}</Code>
                        </small>
                      </div>
                    ))}
                  </>
                ),
                Task: ({ task }) => task,
                Project: ({ project, repository }) =>
                  [project, repository?.split("/").at(-1)].filter(Boolean).join(" / "),
                Role: ({ kind, role, stage }) => (kind === "campaign" ? kind : `${role} at ${stage}`),
                By: ({ dispatcher }) => dispatcher,
                Started: ({ startedAt }) => <RelativeTime at={startedAt} />,
                Calls: ({ id, calls }) =>
                  admin ? (
                    <CallsLink filter={{ run: id }}>{formatNumber(calls)}</CallsLink>
                  ) : (
                    formatNumber(calls)
                  ),
                Actions: ({ id, state }) =>
                  state === "active" || state === "held" ? (
                    <FinishRunButton id={id} />
                  ) : (
                    state === "blocked" &&
                    admin && (
                      <Link className="button small" href="/unresolved">
                        Unblock
                      </Link>
                    )
                  ),
              }}
            />
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
