// The Connector as it is in git, which a form starts from. The form keeps only what the person changes, so those
// changes can be laid over a newer version.
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Link } from "wouter";
import { shortRevision, truncatedList } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Banner, EmptyState, QueryView } from "../../components/states.tsx";
import { Code, EscapedText } from "../../components/text.tsx";
import { api } from "../../data/api.ts";

export type ConnectorSource = OutputOf<"connector_source">;
export type WrittenConnector = NonNullable<ConnectorSource["connector"]>;

export interface SourceProps {
  name: string;
  source: ConnectorSource & { connector: WrittenConnector };
  /** Reads the newest version, and resolves to it if that worked. */
  reload(): Promise<ConnectorSource | undefined>;
}

const MAX_NAMED = 8;

export const reviewedNames = (source: ConnectorSource | undefined): string[] =>
  Object.keys(source?.review?.tools ?? {});

/** One line for each of added, changed and removed that applies to some of the named things. */
function describeDifferences(noun: string, old: [string, unknown][], next: [string, unknown][]): string[] {
  const [before, after] = [new Map(old), new Map(next)];
  const differs = (name: string): boolean =>
    JSON.stringify(before.get(name)) !== JSON.stringify(after.get(name));
  const names = {
    added: [...after.keys()].filter((name) => !before.has(name)),
    changed: [...after.keys()].filter((name) => before.has(name) && differs(name)),
    removed: [...before.keys()].filter((name) => !after.has(name)),
  };
  return Object.entries(names).flatMap(([verb, some]) =>
    some.length === 0 ? [] : `${noun} ${verb}: ${truncatedList(some, MAX_NAMED)}`,
  );
}

const PARTS: Record<string, (source: ConnectorSource) => [string, unknown][]> = {
  Settings: ({ connector }) => Object.entries({ description: connector?.description, ...connector?.spec }),
  Tools: ({ review }) => Object.entries(review?.tools ?? {}),
  Grants: ({ grants }) => grants.map(({ name, tools }) => [name, tools]),
};

function SourceChanges({ before, after }: Record<"before" | "after", ConnectorSource>): ReactNode {
  const lines = Object.entries(PARTS).flatMap(([noun, of]) =>
    describeDifferences(noun, of(before), of(after)),
  );
  const notice = useRef<HTMLDivElement>(null);
  // The button that asked for this was at the bottom of the page, and is gone.
  useEffect(() => notice.current?.focus(), []);
  return (
    <div className="notice" role="status" ref={notice} tabIndex={-1}>
      <Banner>
        <div>
          This is now the newest version
          {after.commit && (
            <>
              , of commit <Code>{shortRevision(after.commit)}</Code>
            </>
          )}
          , with what you entered on top. Check that it is still what you mean.
        </div>
        <ul className="bullets">
          {lines.map((line) => (
            <li key={line}>
              <EscapedText>{line}</EscapedText>
            </li>
          ))}
        </ul>
      </Banner>
    </div>
  );
}

/** Reads the source when the page opens, never from a cache, and again only when the person asks. */
export function WithSource({
  name,
  children,
}: {
  name: string;
  children(props: SourceProps): ReactNode;
}): ReactNode {
  const query = useQuery({
    queryKey: ["connector_source", name, useId()],
    queryFn: ({ signal }) => api.connectorSource({ connector: name }, { signal }),
    gcTime: 0,
    staleTime: "static",
    refetchInterval: false,
  });
  const [previous, setPrevious] = useState<ConnectorSource>();
  async function reload(): Promise<ConnectorSource | undefined> {
    setPrevious(query.data);
    const { data, error } = await query.refetch();
    return error ? undefined : data;
  }
  return (
    <QueryView query={query}>
      {({ connector, ...rest }) =>
        connector === null ? (
          <EmptyState title="The configuration has no connector of this name.">
            It has been removed, or is not merged yet. <Link href="/connectors">See the connectors</Link>
          </EmptyState>
        ) : (
          <>
            {previous && previous.digest !== rest.digest && (
              <SourceChanges key={rest.digest} before={previous} after={{ connector, ...rest }} />
            )}
            {children({ name, source: { connector, ...rest }, reload })}
          </>
        )
      }
    </QueryView>
  );
}
