import type { ReactNode } from "react";
import { Link } from "wouter";
import type { JsonObject } from "../../../core/json.ts";
import { Badge } from "../../components/badge.tsx";
import { ReceiptLink } from "../../components/links.tsx";
import { Card, Collapsible } from "../../components/page.tsx";
import { CodeBlock } from "../../components/text.tsx";
import { RefusalBanner } from "./refusal.tsx";

export interface PlaygroundResult {
  content: JsonObject[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: {
    "toolgrant/error"?: { code: string; approvalId?: string };
    "toolgrant/receipt"?: { invocationId: string };
  };
}

export function OutcomeBadge({
  code,
  isError,
}: {
  code: string | undefined;
  isError: boolean | undefined;
}): ReactNode {
  if (code) return <span className="badge bad">{code}</span>;
  return isError ? <Badge tone="warn">tool error</Badge> : <Badge>completed</Badge>;
}

/**
 * A result is shown only as text. No markup in it is rendered, no image is loaded and no link is followed.
 */
function displayedContent(block: JsonObject): unknown {
  if (block.type === "text") return block.text;
  return typeof block.data === "string" ? `(${block.type}, ${block.mimeType})` : block;
}

export function ResultView({ result }: { result: PlaygroundResult }): ReactNode {
  const { "toolgrant/error": refusal, "toolgrant/receipt": receipt } = result._meta ?? {};
  const actions = (
    <>
      <OutcomeBadge code={refusal?.code} isError={result.isError} />
      {refusal?.approvalId && <Link href="/approvals">Approval</Link>}
      {receipt && <ReceiptLink id={receipt.invocationId} />}
    </>
  );
  return (
    <Card title="Result" actions={actions}>
      {refusal ? (
        <RefusalBanner code={refusal.code} text={String(result.content[0]?.text)} />
      ) : (
        result.content.map((block, index) => <CodeBlock key={index} value={displayedContent(block)} />)
      )}
      {result.content.length === 0 && <CodeBlock value={result.structuredContent ?? "(empty)"} />}
      <Collapsible summary="The whole result, as JSON">
        <CodeBlock value={result} />
      </Collapsible>
    </Card>
  );
}
