// Follows the request for approval that a call has filed, and makes the call once it is approved.

import { type ReactNode, useEffect, useRef } from "react";
import type { JsonObject } from "../../../core/json.ts";
import { Badge } from "../../components/badge.tsx";
import { ApprovalLink, ReceiptLink } from "../../components/links.tsx";
import { Card } from "../../components/page.tsx";
import { Banner, ErrorBanner } from "../../components/states.tsx";
import { CodeBlock, EscapedText } from "../../components/text.tsx";
import { RelativeTime } from "../../components/time.tsx";
import { isOpen, useApproval } from "../approvals/approval.ts";
import { describeState } from "../approvals/request.tsx";

interface ApprovalCardProps {
  id: string;
  isCalling: boolean | undefined;
  onCall(approved: JsonObject): void;
}

export function ApprovalCard({ id, isCalling, onCall }: ApprovalCardProps): ReactNode {
  const { data, error, refetch } = useApproval(id);
  const approval = data?.approvals[0];
  const hasNextStep = approval !== undefined && isOpen(approval);
  const card = useRef<HTMLDivElement>(null);
  // The next step is here, and a long form would hide it.
  useEffect(() => {
    if (hasNextStep) card.current?.focus();
  }, [hasNextStep]);
  if (!approval) return <ErrorBanner error={error} retry={refetch} />;
  const isForAnotherKey = approval.state === "approved" && !approval.may.call;
  const obstacle =
    approval.obstacle ?? (isForAnotherKey && "Only the key or sign-in that asked can make this call.");
  const actions = (
    <>
      <Badge>{approval.state}</Badge>
      <ApprovalLink id={id} />
      {approval.invocationId && <ReceiptLink id={approval.invocationId} />}
    </>
  );
  return (
    <div ref={card} tabIndex={-1}>
      <Card title="Request for approval" actions={actions}>
        <ErrorBanner error={error} retry={refetch} />
        <p>
          <EscapedText>{describeState(approval)}</EscapedText>
        </p>
        {obstacle && <Banner tone="warn">{obstacle}</Banner>}
        <CodeBlock value={approval.arguments} />
        {hasNextStep && (
          <footer className="row">
            {approval.may.call && (
              <button
                type="button"
                className="primary"
                aria-busy={isCalling}
                onClick={() => {
                  // This button goes once the approval is spent.
                  card.current?.focus({ preventScroll: true });
                  onCall(approval.arguments);
                }}
              >
                Make the approved call
              </button>
            )}
            <small>
              Expires <RelativeTime at={approval.expiresAt} />.
            </small>
          </footer>
        )}
      </Card>
    </div>
  );
}
