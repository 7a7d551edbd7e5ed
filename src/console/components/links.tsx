import type { ReactNode } from "react";
import { Link } from "wouter";
import { useCurrentUser } from "../data/queries.ts";
import { withQuery } from "../data/query-string.ts";
import { EscapedText } from "./text.tsx";

export function ConnectorLink({ name }: { name: string }): ReactNode {
  return (
    <Link href={`/connectors/${encodeURIComponent(name)}`}>
      <EscapedText>{name}</EscapedText>
    </Link>
  );
}

export function CallsLink({
  filter,
  children,
}: {
  filter: Record<string, string>;
  children: string;
}): ReactNode {
  return (
    <Link href={withQuery("/calls", filter)}>
      <EscapedText>{children}</EscapedText>
    </Link>
  );
}

/** Only an administrator can open a receipt. Anybody else is shown its id, to pass on to one. */
export function ReceiptLink({ id }: { id: string }): ReactNode {
  if (useCurrentUser().data?.admin) return <Link href={`/calls/${encodeURIComponent(id)}`}>Receipt</Link>;
  return (
    <small>
      Receipt <code>{id}</code>
    </small>
  );
}

export function ApprovalLink({ id }: { id: string }): ReactNode {
  return <Link href={approvalPath(id)}>Approval</Link>;
}

/** A link to a URL that another server supplied. Renders nothing unless the URL is HTTP or HTTPS. */
export function ExternalLink({ href, children }: { href: string | null; children: string }): ReactNode {
  if (!href || !/^https?:\/\//i.test(href)) return null;
  return (
    <a className="button primary" href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

export const qualifiedToolName = ({
  connector,
  tool,
}: {
  connector?: string | null;
  tool: string;
}): string => (connector ? `${connector}.${tool}` : tool);

export const approvalPath = (id: string): string => `/approvals/${encodeURIComponent(id)}`;

export const explainPath = (invocationId: string): string =>
  `/calls/${encodeURIComponent(invocationId)}/explain`;
