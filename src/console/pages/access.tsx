import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeAudience } from "../../core/policy/describe.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import { useQueryString } from "../data/address.ts";
import { api } from "../data/api.ts";
import { useOperation } from "../data/queries.ts";
import { Badge } from "../parts/badge.tsx";
import { Action } from "../parts/dialog.tsx";
import { Check, listOf, ReasonField, type Values } from "../parts/fields.tsx";
import { Filters } from "../parts/filters.tsx";
import { CallsLink, toolName } from "../parts/links.tsx";
import { Page } from "../parts/page.tsx";
import { showHeldProposal } from "../parts/proposal.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../parts/table.tsx";
import { Code } from "../parts/text.tsx";
import { Time } from "../parts/time.tsx";
import { Explain } from "./explain.tsx";
import { hold } from "./holds.tsx";

function Revoke({ grant }: { grant: string }): ReactNode {
  const run = ({ reason = "", remove }: Values): Promise<ReactNode> =>
    remove
      ? api.grantRevoke({ grant, reason }).then(showHeldProposal)
      : hold(holdTarget.grant(grant), reason);
  return (
    <Action
      label="Revoke"
      look="small"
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
      <Check name="remove" label="Also propose removing it from git" />
    </Action>
  );
}

export function Access(): ReactNode {
  const [{ tool, subject, groups, project, at, until, cursor }] = useQueryString();
  const isPast = Boolean(at || until);
  const input = {
    tool,
    subject,
    groups: listOf(groups),
    project,
    ...(until ? { since: at ?? new Date(0).toISOString(), until } : { at }),
    cursor,
    inactive: true,
    limit: PAGE_SIZE,
  };
  const access = useOperation("access", input, { keep: true, once: isPast });
  const empty =
    tool || subject || groups || project || isPast ? (
      <Empty title="No Grant matches.">Names must match whole. A tool is NAME or CONNECTOR.NAME.</Empty>
    ) : (
      <Empty title="Nobody can call anything yet.">
        <Link href="/connect">Connect a server</Link>, and grant some of its tools.
      </Empty>
    );
  return (
    <Page
      title="Access"
      about="Who can call what: each tool of each Grant, now, at a past time or over a period."
      actions={
        <>
          <Link className="button" href="/access/unused">
            Find unused
          </Link>
          <Explain />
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
      <Loaded query={access}>
        {({ access: rows, next }) => (
          <>
            <Table
              label="Access"
              rows={rows}
              id={(row) => `${row.grant} ${toolName(row)} ${row.rules} ${row.since}`}
              empty={empty}
              columns={{
                Who: ({ who }) => describeAudience(who),
                Tool: (row) => <Code>{toolName(row)}</Code>,
                Effect: ({ effect }) => <Badge>{effect}</Badge>,
                Conditions: ({ rules, expires }) =>
                  [...rules, ...(expires ? [`until ${expires}`] : [])].join("; "),
                ...(until && {
                  During: (row: { since?: string; until?: string }) =>
                    row.since &&
                    row.until && (
                      <>
                        <Time at={row.since} /> to <Time at={row.until} />
                      </>
                    ),
                }),
                Grant: ({ grant }) => <CallsLink filter={{ grant }}>{grant}</CallsLink>,
                Actions: ({ grant, inactive }) =>
                  inactive ? <Badge>{inactive}</Badge> : !isPast && <Revoke grant={grant} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
