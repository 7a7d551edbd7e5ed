import type { ReactNode } from "react";
import { Link } from "wouter";
import type { DriftReport } from "../../core/plan/drift-format.ts";
import { Badge } from "../components/badge.tsx";
import { Diff } from "../components/diff.tsx";
import { ConnectorLink } from "../components/links.tsx";
import { Card, DescriptionList, Page } from "../components/page.tsx";
import { PullRequestList } from "../components/proposal.tsx";
import { EmptyState, ErrorBanner, QueryView } from "../components/states.tsx";
import { Table } from "../components/table.tsx";
import { Code, EscapedText, ServerMessage } from "../components/text.tsx";
import { api } from "../data/api.ts";
import { queryClient, useAction, useOperation } from "../data/queries.ts";

const DIFF_HEADINGS: Record<string, [string, string]> = {
  upstream: ["Reviewed", "Upstream now"],
  git: ["Applied", "In git"],
};

const TYPE_WORDS = { upstream: "server's tools", git: "git", database: "database", credential: "secret" };

function ReviewLink({ connector, children }: { connector: string; children: string }): ReactNode {
  return (
    <Link className="button small" href={`/connectors/${connector}/refresh`}>
      {children}
    </Link>
  );
}

function DriftCard({
  type,
  kind,
  name,
  connector,
  tool,
  summary,
  changes = [],
  diff,
  grants = [],
}: DriftReport["drift"][number]): ReactNode {
  const all = useOperation("status", {}).data?.forge.pullRequests ?? [];
  const pullRequests = all.filter(({ review }) => type === "upstream" && review === name);
  const object = kind === "Folder" ? name : `${kind}/${name}`;
  const actions = (
    <>
      <Badge tone="warn">{TYPE_WORDS[type]}</Badge>
      {connector && <ReviewLink connector={connector}>Review again</ReviewLink>}
      {type === "credential" && (
        <Link className="button small" href={`/connectors/${name}/edit?step=credential`}>
          Edit its credential
        </Link>
      )}
      {type === "git" && <Link href="/">See the sync</Link>}
    </>
  );
  return (
    <Card title={<Code>{tool ? `${connector}.${tool}` : object}</Code>} actions={actions}>
      <p>
        <ServerMessage>{`It ${summary.replace(/\.$/, "")}.`}</ServerMessage>{" "}
        {grants.length > 0 && <span className="muted">Given by {grants.join(", ")}.</span>}
      </p>
      {pullRequests.length > 0 && (
        <DescriptionList items={{ "Pull request": <PullRequestList pullRequests={pullRequests} /> }} />
      )}
      {changes.length > 0 && (
        <ul className="bullets">
          {changes.map((change) => (
            <li key={change}>
              <EscapedText>{change}</EscapedText>
            </li>
          ))}
        </ul>
      )}
      {diff && <Diff diff={diff} sides={DIFF_HEADINGS[type] ?? ["Applied", "Found"]} />}
    </Card>
  );
}

function DriftReportView({ drift, newTools, unchecked }: DriftReport): ReactNode {
  return (
    <>
      {drift.length === 0 && (
        <EmptyState title="No drift.">All that could be checked agrees with what was applied.</EmptyState>
      )}
      {drift.map((entry) => (
        <DriftCard key={[entry.type, entry.kind, entry.name, entry.tool].join()} {...entry} />
      ))}
      {newTools.length > 0 && (
        <Card title="New tools, which nobody can call">
          <Table
            label="New tools"
            rows={newTools}
            rowKey={({ connector, tool }) => `${connector} ${tool}`}
            empty={null}
            columns={{
              Connector: ({ connector }) => <ConnectorLink name={connector} />,
              Tool: ({ tool }) => <Code>{tool}</Code>,
              Actions: ({ connector }) => <ReviewLink connector={connector}>Review</ReviewLink>,
            }}
          />
        </Card>
      )}
      {unchecked.length > 0 && (
        <Card title="Not checked">
          <Table
            label="Not checked"
            rows={unchecked}
            rowKey={({ type, name }) => `${type} ${name}`}
            empty={null}
            columns={{
              Connector: ({ name }) => name && <ConnectorLink name={name} />,
              What: ({ type }) => TYPE_WORDS[type],
              Why: ({ reason }) => <ServerMessage>{reason}</ServerMessage>,
            }}
          />
        </Card>
      )}
    </>
  );
}

export function DriftPage(): ReactNode {
  const drift = useOperation("drift", {});
  const discover = useAction({
    mutationFn: () => api.drift({ discover: true }),
    onSuccess: (report) => queryClient.setQueryData(["drift", {}], report),
  });
  const check = (
    <button type="button" aria-busy={discover.isPending} onClick={() => discover.mutate()}>
      Check upstreams now
    </button>
  );
  return (
    <Page
      title="Drift"
      description="Where git, the database, an upstream or a secret differs from what was applied."
      actions={check}
    >
      <ErrorBanner error={discover.error} />
      <QueryView query={drift}>{(report) => <DriftReportView {...report} />}</QueryView>
    </Page>
  );
}
