// The page that a refusal and a Sink's record link to. Opening it only reads: a decision takes a button and a dialog.
import type { ReactNode } from "react";
import { Link, useParams } from "wouter";
import { isFault } from "../../../core/fault.ts";
import { Card, Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { EscapedText } from "../../components/text.tsx";
import { useCurrentUser } from "../../data/queries.ts";
import { type Approval, useApproval } from "./approval.ts";
import {
  ApprovalActions,
  ApprovalBadges,
  ApprovalContent,
  ApprovalDetails,
  ObstacleBanner,
  StateBanner,
  titleOf,
} from "./request.tsx";

function RequestView({ approval }: { approval: Approval }): ReactNode {
  return (
    <>
      <StateBanner approval={approval} />
      <ObstacleBanner {...approval} />
      <div className="columns">
        <Card title={approval.kind === "access" ? "Tools" : "Arguments"}>
          <ApprovalContent approval={approval} />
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
      The link may be incomplete, or so old that its request has been deleted.{" "}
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
      title={approval ? titleOf(approval) : "Request for approval"}
      parent={["Approvals", "/approvals"]}
      badge={approval && <ApprovalBadges approval={approval} />}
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
