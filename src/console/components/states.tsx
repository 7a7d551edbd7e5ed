// Banners, and the loading, empty and error states of a page.
import type { UseQueryResult } from "@tanstack/react-query";
import { Component, type ReactNode } from "react";
import { isFault } from "../../core/fault.ts";
import type { Tone } from "./badge.tsx";
import { ServerMessage } from "./text.tsx";

export function Banner({ tone = "info", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={`banner ${tone}`}>
      {typeof children === "string" ? <ServerMessage>{children}</ServerMessage> : children}
    </div>
  );
}

export function ErrorBanner({
  error,
  retry,
}: {
  error: { message: string; hint?: string } | null | undefined;
  retry?: () => void;
}): ReactNode {
  if (!error) return null;
  return (
    <div className="banner bad" role="alert">
      <p>
        <strong>
          <ServerMessage>{error.message}</ServerMessage>
        </strong>{" "}
        <ServerMessage>{error.hint ?? ""}</ServerMessage>
      </p>
      {retry && (
        <button type="button" className="small" onClick={() => retry()}>
          Try again
        </button>
      )}
    </div>
  );
}

export function EmptyState({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="empty loading" role="status">
      Loading…
    </div>
  );
}

/**
 * Renders a query's data, or its loading or error state. If a refetch fails, the last data stays below the
 * error. Trying again is offered unless the request itself was wrong.
 */
export function QueryView<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const isFinal = isFault(query.error, "invalid_input") || isFault(query.error, "not_found");
  return (
    <>
      <ErrorBanner error={query.error} retry={isFinal ? undefined : query.refetch} />
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}

export class ErrorBoundary extends Component<
  { fallback: ReactNode; children: ReactNode },
  { failed: boolean }
> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}
