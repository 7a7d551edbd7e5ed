// The page that a refusal and a Sink's record link to. Opening it only reads: a decision takes a button and a dialog.
import type { ReactNode } from "react";
import { Link, useParams } from "wouter";
import { isFault } from "../../../core/fault.ts";
import { Badge, type Tone } from "../../components/badge.tsx";
import { qualifiedToolName } from "../../components/links.tsx";
import { Card, Page } from "../../components/page.tsx";
import { Banner, EmptyState, QueryView } from "../../components/states.tsx";
import { CodeBlock, EscapedText } from "../../components/text.tsx";
import { useCurrentUser } from "../../data/queries.ts";
import {
  type Approval,
  ApprovalActions,
  ApprovalDetails,
  describeState,
  ObstacleBanner,
  useApproval,
} from "./request.tsx";

const STATE_TONES: Record<Approval["state"], Tone> = {
  pending: "info",
  approved: "good",
  spent: "good",
  rejected: "bad",
  expired: "warn",
  cancelled: "warn",
};

function RequestView({ approval }: { approval: Approval }): ReactNode {
  return (
    <>
      <Banner tone={STATE_TONES[approval.state]}>
        <p role="status">
          <EscapedText>{describeState(approval)}</EscapedText>
        </p>
      </Banner>
      <ObstacleBanner {...approval} />
      <div className="columns">
        <Card title="Arguments">
          <CodeBlock value={approval.arguments} />
          <footer className="row">
            <ApprovalActions approval={approval} />
          </footer>
        </Card>
        <Card title="Request">
          <ApprovalDetails approval={approval} />
        </Card>
      </div>
    </>
  );
}

/** The server answers alike for an id that does not exist and for one that is somebody else's. */
function NoSuchRequest(): ReactNode {
  const me = useCurrentUser().data;
  return (
    <EmptyState title="There is no request for you at this address.">
      {!me?.admin && (
        <EscapedText>{`You are signed in as ${me?.subject}, and only the person who asked, the approvers and administrators can see a request. `}</EscapedText>
      )}
      The link may be incomplete, or old: a request is deleted a week after it expires.{" "}
      <Link href="/approvals">See the requests that wait</Link>
    </EmptyState>
  );
}

export function ApprovalPage(): ReactNode {
  const { id = "" } = useParams();
  const query = useApproval(id);
  const approval = query.data?.approvals[0];
  return (
    <Page
      title={approval ? qualifiedToolName(approval) : "Request for approval"}
      parent={["Approvals", "/approvals"]}
      badge={
        approval && (
          <>
            <Badge>{approval.effect}</Badge> <Badge>{approval.state}</Badge>
          </>
        )
      }
    >
      {isFault(query.error, "invalid_input") ? (
        <NoSuchRequest />
      ) : (
        <QueryView query={query}>
          {() => (approval ? <RequestView approval={approval} /> : <NoSuchRequest />)}
        </QueryView>
      )}
    </Page>
  );
}
