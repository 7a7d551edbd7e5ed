import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeAudience } from "../../core/policy/describe.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { Badge } from "../components/badge.tsx";
import { ActionButton } from "../components/dialog.tsx";
import { CheckField, type FormValues, parseList, ReasonField } from "../components/fields.tsx";
import { Filters } from "../components/filters.tsx";
import { CallsLink, qualifiedToolName } from "../components/links.tsx";
import { Page } from "../components/page.tsx";
import { showHeldProposal } from "../components/proposal.tsx";
import { EmptyState, QueryView } from "../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../components/table.tsx";
import { Code } from "../components/text.tsx";
import { Timestamp } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useOperation } from "../data/queries.ts";
import { useQueryString } from "../data/query-string.ts";
import { ExplainButton } from "./explain.tsx";
import { submitHold } from "./holds.tsx";

function RevokeGrantButton({ grant }: { grant: string }): ReactNode {
  const run = ({ reason = "", remove }: FormValues): Promise<ReactNode> =>
    remove
      ? api.grantRevoke({ grant, reason }).then(showHeldProposal)
      : submitHold(holdTarget.grant(grant), reason);
  return (
    <ActionButton
      label="Revoke"
      variant="small"
      danger
      title={`Revoke the Grant ${grant}`}
      confirm="Revoke now"
      run={run}
    >
      <p>
        From the next call on, this Grant gives none of its tools to anybody. A hold keeps it so until it is
        restored.
      </p>
      <ReasonField />
      <CheckField name="remove" label="Also propose removing it from git" />
    </ActionButton>
  );
}

export function AccessPage(): ReactNode {
  const [{ tool, subject, groups, project, at, until, cursor }] = useQueryString();
  const isPast = Boolean(at || until);
  const input = {
    tool,
    subject,
    groups: parseList(groups),
    project,
    ...(until ? { since: at ?? new Date(0).toISOString(), until } : { at }),
    cursor,
    inactive: true,
    limit: PAGE_SIZE,
  };
  const access = useOperation("access", input, { keepPrevious: true, once: isPast });
  const empty =
    tool || subject || groups || project || isPast ? (
      <EmptyState title="No Grant matches.">
        Names must match whole. A tool is NAME or CONNECTOR.NAME.
      </EmptyState>
    ) : (
      <EmptyState title="Nobody can call anything yet.">
        <Link href="/connect">Connect a server</Link>, and grant some of its tools.
      </EmptyState>
    );
  return (
    <Page
      title="Access"
      description="Who can call what: each tool of each Grant, now, at a past time or over a period."
      actions={
        <>
          <Link className="button" href="/access/unused">
            Find unused
          </Link>
          <ExplainButton />
        </>
      }
    >
      <Filters
        by={{
          tool: "Tool",
          subject: "Subject",
          groups: "Groups",
          project: "Project",
          at: { label: "As of", time: true },
          until: { label: "Until (for a period)", time: true },
        }}
      />
      <QueryView query={access}>
        {({ access: rows, next }) => (
          <>
            <Table
              label="Access"
              rows={rows}
              rowKey={(row) => `${row.grant} ${qualifiedToolName(row)} ${row.rules} ${row.since}`}
              empty={empty}
              columns={{
                Who: ({ who }) => describeAudience(who),
                Tool: (row) => <Code>{qualifiedToolName(row)}</Code>,
                Effect: ({ effect }) => <Badge>{effect}</Badge>,
                Conditions: ({ rules, expires }) =>
                  [...rules, ...(expires ? [`until ${expires}`] : [])].join("; "),
                ...(until && {
                  During: (row: { since?: string; until?: string }) =>
                    row.since &&
                    row.until && (
                      <>
                        <Timestamp at={row.since} /> to <Timestamp at={row.until} />
                      </>
                    ),
                }),
                Grant: ({ grant }) => <CallsLink filter={{ grant }}>{grant}</CallsLink>,
                Actions: ({ grant, inactive }) =>
                  inactive ? <Badge>{inactive}</Badge> : !isPast && <RevokeGrantButton grant={grant} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
