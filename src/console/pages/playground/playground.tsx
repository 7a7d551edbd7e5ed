import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Link, Redirect } from "wouter";
import { TextField } from "../../components/fields.tsx";
import { Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { EscapedText } from "../../components/text.tsx";
import { useCurrentUser } from "../../data/queries.ts";
import { useQueryString, withQuery } from "../../data/query-string.ts";
import { matchesTool } from "../../data/tool-search.ts";
import { type Approval, useApproval } from "../approvals/approval.ts";
import { CallPanel } from "./call-panel.tsx";
import { useDraft, useLastTool } from "./drafts.ts";
import { groupByConnector, NoTools, type PlaygroundTool, toolOrigin, useGrantedTools } from "./tools.tsx";

const MAX_LISTED_TOOLS = 200;

function ToolPicker({ tools, chosen }: { tools: PlaygroundTool[]; chosen: string | undefined }): ReactNode {
  const [search, setSearch] = useState("");
  const matching = tools.filter((tool) => matchesTool(search, toolOrigin(tool), tool.name));
  return (
    <div className="card stack tight picker">
      <TextField
        label="Find a tool"
        type="search"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <nav aria-label="Tools">
        {groupByConnector(matching.slice(0, MAX_LISTED_TOOLS)).map(([connector, group]) => (
          <div key={connector}>
            <p>{connector}</p>
            {group.map((tool) => (
              <Link
                key={tool.name}
                href={withQuery("/playground", { tool: tool.name })}
                aria-current={tool.name === chosen ? "page" : undefined}
              >
                <EscapedText>{toolOrigin(tool).tool}</EscapedText>
              </Link>
            ))}
          </div>
        ))}
      </nav>
      {matching.length === 0 && <small>No tool matches.</small>}
      {matching.length > MAX_LISTED_TOOLS && (
        <small>Search for the other {matching.length - MAX_LISTED_TOOLS}.</small>
      )}
    </div>
  );
}

function Workbench({ tools, chosen }: { tools: PlaygroundTool[]; chosen: string | undefined }): ReactNode {
  if (tools.length === 0 && !chosen) return <NoTools />;
  return (
    <div className="aside-first">
      <ToolPicker tools={tools} chosen={chosen} />
      {chosen ? (
        <CallPanel key={chosen} name={chosen} listed={tools.find(({ name }) => name === chosen)} />
      ) : (
        <EmptyState title="Choose a tool.">You see what will be sent before you call it.</EmptyState>
      )}
    </div>
  );
}

/** Opens the tool of a request. Its arguments fill the form, unless that would erase something. */
function RequestedTool({ tools, approval }: { tools: PlaygroundTool[]; approval: Approval }): ReactNode {
  const { id, connector, tool } = approval;
  const listed = tools.find(
    (one) => toolOrigin(one).connector === connector && toolOrigin(one).tool === tool,
  );
  const name = listed?.name ?? `${connector}__${tool}`;
  const [{ entry = approval.arguments }, update] = useDraft(name);
  const follow = useEffectEvent(() => update({ entry, approvalId: id }));
  useEffect(() => follow(), []);
  return <Workbench tools={tools} chosen={name} />;
}

function LinkedApproval({ tools, id }: { tools: PlaygroundTool[]; id: string }): ReactNode {
  const me = useCurrentUser().data;
  return (
    <QueryView query={useApproval(id)}>
      {({ approvals: [approval] }) =>
        approval?.kind === "call" && approval.subject === me?.subject && approval.run === null ? (
          <RequestedTool key={id} tools={tools} approval={approval} />
        ) : (
          <EmptyState title="You have no such request for approval.">
            Only the person or the run that asked can make an approved call. See{" "}
            <Link href="/approvals">Approvals</Link>.
          </EmptyState>
        )
      }
    </QueryView>
  );
}

export function PlaygroundPage(): ReactNode {
  const [{ tool, approval }] = useQueryString();
  const tools = useGrantedTools();
  const me = useCurrentUser().data;
  const lastTool = useLastTool().state.tool;
  if (!tool && !approval && lastTool)
    return <Redirect to={withQuery("/playground", { tool: lastTool })} replace />;
  return (
    <Page
      title="Playground"
      description={`Call a tool through the broker as ${me?.subject}, with the same checks that an agent gets.`}
    >
      <QueryView query={tools}>
        {(all) =>
          approval ? <LinkedApproval tools={all} id={approval} /> : <Workbench tools={all} chosen={tool} />
        }
      </QueryView>
    </Page>
  );
}
