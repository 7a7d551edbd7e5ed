import type { ReactNode } from "react";
import { Link, useParams } from "wouter";
import { holdTarget } from "../../../core/policy/holds.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { address } from "../../data/address.ts";
import { api } from "../../data/api.ts";
import { useOperation } from "../../data/queries.ts";
import { Badge } from "../../parts/badge.tsx";
import { Action } from "../../parts/dialog.tsx";
import { ReasonField } from "../../parts/fields.tsx";
import { CallsLink } from "../../parts/links.tsx";
import { Card, Facts, Page } from "../../parts/page.tsx";
import { showHeldProposal, showProposal } from "../../parts/proposal.tsx";
import { Empty, Loaded, Notice, Problem } from "../../parts/states.tsx";
import { Table } from "../../parts/table.tsx";
import { Code } from "../../parts/text.tsx";
import { Ago } from "../../parts/time.tsx";
import { HoldNotices } from "../holds.tsx";
import { Definition } from "./definition.tsx";
import { secretWords } from "./secrets.ts";

export type Shown = OutputOf<"connector_show">;

function Changes({ status: { name: connector }, spec: { enabled } }: Shown): ReactNode {
  const verb = enabled ? "Disable" : "Enable";
  return (
    <>
      <Link className="button" href={`/connectors/${connector}/edit?for=grant`}>
        Grant tools
      </Link>
      <Link className="button" href={`/connectors/${connector}/refresh`}>
        Refresh tools
      </Link>
      <Link className="button" href={`/connectors/${connector}/edit`}>
        Edit
      </Link>
      <Action
        label={verb}
        title={`${verb} ${connector}`}
        confirm={enabled ? "Hold and propose" : "Propose"}
        danger={enabled}
        run={({ reason }) =>
          api
            .configureExternalMcp({ connector, enabled: !enabled, reason })
            .then(enabled ? showHeldProposal : showProposal)
        }
      >
        <p>
          {enabled
            ? "Its calls stop at once, and a commit that disables it is proposed."
            : "A commit that enables it is proposed."}
        </p>
        <ReasonField optional />
      </Action>
      <Action
        label="Remove"
        title={`Remove ${connector}`}
        confirm="Propose"
        danger
        run={({ reason }) => api.connectorRemove({ connector, reason }).then(showProposal)}
      >
        <p>
          A commit that removes it, with its Review and its Grants, is proposed. Calls go on until that is
          merged.
        </p>
        <ReasonField optional />
      </Action>
    </>
  );
}

function Tools({ tools, connector }: { tools: Shown["tools"]; connector: string }): ReactNode {
  return (
    <Table
      label="Tools"
      rows={tools}
      id={({ name }) => name}
      empty={
        <Empty title="No tool has been discovered yet.">
          They are listed once the Connector is enabled and reachable.
        </Empty>
      }
      columns={{
        Tool: ({ name, definition }) => (
          <div className="tool">
            <Code>{name}</Code>
            <Definition definition={definition} />
          </div>
        ),
        Review: ({ state, held }) => (
          <span className="row">
            <Badge>{state}</Badge>
            {held && <Badge>held</Badge>}
            {(state === "quarantined" || state === "compatible") && <Link href="/drift">Diff</Link>}
          </span>
        ),
        Effect: ({ effect }) => effect && <Badge>{effect}</Badge>,
        Grants: ({ grants, name }) =>
          grants.length > 0 && (
            <Link href={address("/access", { tool: `${connector}.${name}` })}>
              {grants.length > 2 ? `${grants.length} Grants` : grants.join(", ")}
            </Link>
          ),
        Actions: ({ exposedName, grants }) =>
          grants.length > 0 && (
            <Link className="button small" href={address("/playground", { tool: exposedName })}>
              Try
            </Link>
          ),
      }}
    />
  );
}

function About({ status, spec: { auth, transport }, file }: Shown): ReactNode {
  const secret = "secret" in auth && auth.secret;
  return (
    <div className="columns">
      <Card title="Server">
        <Facts
          of={{
            URL: <Code>{status.url}</Code>,
            Template: status.template,
            Transport: transport,
            File: <Code>{file}</Code>,
          }}
        />
      </Card>
      <Card title="Connection" actions={<CallsLink filter={{ connector: status.name }}>Its calls</CallsLink>}>
        <Facts
          of={{
            Authentication: auth.type,
            Secret: secret && <Code>{secretWords(secret)}</Code>,
            Revisions: status.revisions
              .slice(-3)
              .map(({ label, state, held }) => `${label} (${held ? "held" : state})`)
              .join(", "),
            Discovered: status.checkedAt ? <Ago at={status.checkedAt} /> : "Never",
          }}
        />
      </Card>
    </div>
  );
}

export function ConnectorPage(): ReactNode {
  const { name = "" } = useParams();
  const shown = useOperation("connector_show", { connector: name });
  const { data } = shown;
  const holds =
    useOperation("holds_list", {}).data?.holds.filter(
      ({ target }) => target === holdTarget.connector(name),
    ) ?? [];
  return (
    <Page
      title={name}
      parent={["Connectors", "/connectors"]}
      about={data?.description}
      badge={data && <Badge>{data.status.state}</Badge>}
      actions={data && <Changes {...data} />}
    >
      <Loaded query={shown}>
        {(one) => (
          <>
            <Problem error={one.status.problem} />
            <HoldNotices holds={holds} />
            {holds.length === 0 && one.status.advice && one.status.advice !== one.status.problem?.hint && (
              <Notice tone="warn">{one.status.advice}</Notice>
            )}
            <About {...one} />
            <Tools tools={one.tools} connector={name} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
