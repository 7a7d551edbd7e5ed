import type { ReactNode } from "react";
import type { SinkStatus } from "../../core/status/format.ts";
import { BEHIND_ADVICE, describeLag, sinkCondition } from "../../core/status/sink-lag.ts";
import { formatCount } from "../../core/text/format.ts";
import { Badge } from "../components/badge.tsx";
import { CopyButton } from "../components/copy-button.tsx";
import { Card, DescriptionList, Page } from "../components/page.tsx";
import { Banner, ErrorBanner, QueryView } from "../components/states.tsx";
import { Code, CodeBlock } from "../components/text.tsx";
import { RelativeTime, Timestamp } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { queryClient, useAction, useOperation } from "../data/queries.ts";

const EXAMPLE = `apiVersion: toolgrant/v1
kind: Sink
metadata: { name: siem }
spec:
  url: https://siem.acme.example/ingest
  auth: { type: bearer, secret: { file: siem } }
`;

function SinkCard({ sink }: { sink: SinkStatus }): ReactNode {
  const { name, problem, skipped, deliveredAt, retryAt } = sink;
  const condition = sinkCondition(sink);
  const test = useAction({
    mutationFn: () => api.sinkTest({ name }),
    // A test that arrives ends the Sink's backoff.
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["status"] }),
  });
  const title = (
    <span className="row">
      {name} <Badge>{condition}</Badge>
    </span>
  );
  const testButton = (
    <button type="button" className="small" aria-busy={test.isPending} onClick={() => test.mutate()}>
      Send a test
    </button>
  );
  return (
    <Card title={title} actions={testButton}>
      <ErrorBanner error={problem} />
      {condition === "behind" && <Banner tone="warn">{BEHIND_ADVICE}</Banner>}
      <DescriptionList
        items={{
          Origin: <Code>{sink.origin}</Code>,
          Format: sink.format,
          Lag: describeLag(sink),
          Delivered: (
            <>
              {formatCount(sink.delivered, "record")}
              {deliveredAt && (
                <>
                  , the latest <RelativeTime at={deliveredAt} />
                </>
              )}
            </>
          ),
          Skipped: skipped === 0 ? "none" : `${formatCount(skipped, "record")} that the receiver refused`,
          "Next attempt": retryAt && <Timestamp at={retryAt} />,
        }}
      />
      <div role="status">
        {test.error && (
          <ErrorBanner error={{ ...test.error, message: `The test failed. ${test.error.message}` }} />
        )}
        {test.data && (
          <Banner tone="good">{`The test was accepted, with HTTP ${test.data.status} in ${test.data.durationMs} ms.`}</Banner>
        )}
      </div>
    </Card>
  );
}

function NoSinks(): ReactNode {
  return (
    <div className="narrow">
      <Card title="No Sink is applied" actions={<CopyButton text={EXAMPLE} label="Copy manifest" />}>
        <p>
          To send every record to a SIEM, commit a manifest like this one. With <Code>format: slack</Code> and
          a list of <Code>events</Code>, a Sink tells a channel of approvals or quarantines.
        </p>
        <CodeBlock value={EXAMPLE} />
      </Card>
    </div>
  );
}

export function SinksPage(): ReactNode {
  return (
    <Page title="Sinks" description="The systems that are sent the records of the audit trail.">
      <QueryView query={useOperation("status", {})}>
        {({ sinks = [] }) =>
          sinks.length === 0 ? (
            <NoSinks />
          ) : (
            <div className="columns">
              {sinks.map((sink) => (
                <SinkCard key={sink.name} sink={sink} />
              ))}
            </div>
          )
        }
      </QueryView>
    </Page>
  );
}
