// The tools that the signed-in user may call, for both the playground and the chat.

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { groupedBy } from "../../../core/collections.ts";
import type { JsonObject } from "../../../core/json.ts";
import { EmptyState } from "../../components/states.tsx";
import { fetchJson } from "../../data/api.ts";
import { useCurrentUser } from "../../data/queries.ts";

export interface PlaygroundTool {
  /** The name under which `/mcp` lists it. */
  name: string;
  description?: string;
  inputSchema: JsonObject;
  _meta: { "toolgrant/source": { connector: string; tool: string } };
}

export const toolOrigin = (tool: PlaygroundTool): PlaygroundTool["_meta"]["toolgrant/source"] =>
  tool._meta["toolgrant/source"];

/** What `tools/list` gives the person who is signed in. */
export function useGrantedTools(): UseQueryResult<PlaygroundTool[]> {
  return useQuery({
    queryKey: ["tools"],
    queryFn: async () => (await fetchJson<{ tools: PlaygroundTool[] }>("/api/v1/playground/tools")).tools,
  });
}

export function groupByConnector(tools: PlaygroundTool[]): [connector: string, tools: PlaygroundTool[]][] {
  return [...groupedBy(tools, (tool) => toolOrigin(tool).connector)];
}

export function NoTools(): ReactNode {
  return (
    <EmptyState title="No tool is granted to you.">
      {useCurrentUser().data?.admin ? (
        <>
          Administrators need Grants like anyone else. Add one from a{" "}
          <Link href="/connectors">connector</Link>.
        </>
      ) : (
        "Ask an administrator for a Grant."
      )}
    </EmptyState>
  );
}
