import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { ResultEvent } from "../../../agent/rounds/events.ts";
import { Badge } from "../../components/badge.tsx";
import { CheckField, handleSubmit, TextAreaField } from "../../components/fields.tsx";
import { approvalPath, ReceiptLink } from "../../components/links.tsx";
import { Collapsible, Page } from "../../components/page.tsx";
import { Banner, EmptyState, ErrorBanner, QueryView } from "../../components/states.tsx";
import { Code, EscapedText } from "../../components/text.tsx";
import { fetchJson } from "../../data/api.ts";
import { useCurrentUser } from "../../data/queries.ts";
import { useChat } from "./chat-state.tsx";
import { ResultText } from "./content.tsx";
import type { ChatEntry } from "./conversation.ts";
import { awaitsApproval, RefusalBanner } from "./refusal.tsx";
import { OutcomeBadge } from "./result.tsx";
import { groupByConnector, NoTools, type PlaygroundTool, toolOrigin, useGrantedTools } from "./tools.tsx";

function CallResult({
  code,
  text,
  invocationId,
  approvalId,
  tool,
}: ResultEvent & { tool: string }): ReactNode {
  if (code === undefined) return <ResultText text={text} />;
  // The person may well have this tool, and have left it out.
  if (code === "not_granted" && invocationId === undefined)
    return <Banner tone="bad">The call was not made, because the model may not use this tool.</Banner>;
  return (
    <>
      <RefusalBanner code={code} text={text} tool={tool} />
      {approvalId && awaitsApproval({ code, text }) && (
        <p className="note">
          Once its <Link href={approvalPath(approvalId)}>request</Link> is approved, tell the model to make
          the same call again.
        </p>
      )}
    </>
  );
}

function CallView({ call }: { call: Extract<ChatEntry, { type: "call" }> }): ReactNode {
  const result = call.result === "unknown" ? undefined : call.result;
  return (
    <div className="card stack tight">
      <div className="row">
        <Code>{call.name}</Code>
        <small className="first">round {call.round}</small>
        {call.result === "unknown" && <Badge tone="warn">outcome unknown</Badge>}
        {result && <OutcomeBadge code={result.code} isError={result.isError} />}
        {result?.invocationId && <ReceiptLink id={result.invocationId} />}
      </div>
      <ResultText text={call.arguments} />
      {result && <CallResult {...result} tool={call.name} />}
    </div>
  );
}

/** Memoized, because the whole chat renders again for each key that is typed and each word of a reply. */
const ChatEntryView = memo(({ entry }: { entry: ChatEntry }): ReactNode => {
  if (entry.type === "error") return <ErrorBanner error={entry} />;
  if (entry.type === "call") return <CallView call={entry} />;
  if (entry.type === "warning") return <Banner tone="warn">{entry.text}</Banner>;
  return (
    <p className={`message ${entry.type}`}>
      <EscapedText>{entry.text}</EscapedText>
    </p>
  );
});

function ToolChooser({
  tools,
  chosen,
  onChange,
}: {
  tools: PlaygroundTool[];
  chosen: Set<string>;
  onChange(chosen: Set<string>): void;
}): ReactNode {
  function toggle(group: PlaygroundTool[], on: boolean): void {
    const next = new Set(chosen);
    for (const { name } of group) next[on ? "add" : "delete"](name);
    onChange(next);
  }
  return (
    <fieldset className="card stack tight picker" aria-label="What the model may use">
      <h2>The model may use</h2>
      {groupByConnector(tools).map(([connector, group]) => {
        const on = group.filter(({ name }) => chosen.has(name)).length;
        return (
          <div key={connector} className="tool-choice">
            <CheckField
              label={connector}
              checked={on > 0}
              onChange={({ target }) => toggle(group, target.checked)}
            />
            <Collapsible summary={`${on} of ${group.length} tools`}>
              {group.map((tool) => (
                <CheckField
                  key={tool.name}
                  label={toolOrigin(tool).tool}
                  checked={chosen.has(tool.name)}
                  onChange={({ target }) => toggle([tool], target.checked)}
                />
              ))}
            </Collapsible>
          </div>
        );
      })}
    </fieldset>
  );
}

function sendOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

/** What a busy chat is waiting for. */
function activity(last: ChatEntry | undefined): string {
  if (last?.type === "text") return "The model is writing…";
  return last?.type === "call" && !last.result ? "Waiting for the tool…" : "Waiting for the model…";
}

function MessageForm({ offered }: { offered: PlaygroundTool[] }): ReactNode {
  const { entries, busy, say, stop, clear, draft, setDraft } = useChat();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (entries.length > 0) form.current?.scrollIntoView({ block: "nearest" });
  }, [entries]);
  async function submit(): Promise<void> {
    if (busy || draft.trim() === "") return;
    setDraft("");
    const isKept = await say(draft, {
      connectors: groupByConnector(offered).map(([connector]) => connector),
      tools: offered.map(({ name }) => name),
    });
    if (!isKept) setDraft((typed) => typed || draft);
  }
  // Both buttons are disabled by their own action, which would lose the focus.
  const thenFocusMessage = (action: () => void) => (): void => {
    action();
    form.current?.querySelector("textarea")?.focus();
  };
  return (
    <form ref={form} className="stack tight compose" onSubmit={handleSubmit(submit)}>
      <TextAreaField
        label="Message"
        required
        rows={2}
        value={draft}
        ref={(input) => input?.setCustomValidity(offered.length === 0 ? "Choose a connector first." : "")}
        onChange={({ target }) => setDraft(target.value)}
        onKeyDown={sendOnEnter}
      />
      <div className="row">
        <button type="submit" className="primary" aria-busy={busy}>
          Send
        </button>
        <button type="button" disabled={!busy} onClick={thenFocusMessage(stop)}>
          Stop
        </button>
        <small className="first" role="status">
          {busy && activity(entries.at(-1))}
        </small>
        <button type="button" disabled={busy || entries.length === 0} onClick={thenFocusMessage(clear)}>
          New chat
        </button>
      </div>
    </form>
  );
}

function ChatPanel({ tools }: { tools: PlaygroundTool[] }): ReactNode {
  const { entries, busy, chosen, setChosen } = useChat();
  if (tools.length + entries.length === 0) return <NoTools />;
  return (
    <div className="aside-first">
      <ToolChooser tools={tools} chosen={chosen} onChange={setChosen} />
      <div className="stack">
        <div className="stack" role="log" aria-label="Conversation" aria-busy={busy}>
          {entries.length === 0 && (
            <EmptyState title="Choose connectors, and ask something.">
              The model makes real calls, as you. Each is shown here.
            </EmptyState>
          )}
          {entries.map((entry, index) => (
            <ChatEntryView key={index} entry={entry} />
          ))}
        </div>
        <MessageForm offered={tools.filter(({ name }) => chosen.has(name))} />
      </div>
    </div>
  );
}

function NoModel(): ReactNode {
  return (
    <EmptyState title="This server has no model.">
      {useCurrentUser().data?.admin ? (
        <>
          Whoever runs the controller can give it one, with the settings <code>TOOLGRANT_MODEL_URL</code>,{" "}
          <code>TOOLGRANT_MODEL_KEY</code> and <code>TOOLGRANT_MODEL</code>.
        </>
      ) : (
        "An administrator can set one up. You can still call your tools in the playground."
      )}
    </EmptyState>
  );
}

export function ChatPage(): ReactNode {
  const tools = useGrantedTools();
  const model = useQuery({
    queryKey: ["model"],
    queryFn: () => fetchJson<{ enabled: boolean; model: string | null }>("/api/v1/chat"),
    refetchInterval: false,
  });
  return (
    <Page
      title="Chat"
      description={`See what ${model.data?.model ? `the model ${model.data.model}` : "a model"} does with the tools that are granted to you.`}
    >
      <QueryView query={model}>
        {({ enabled }) =>
          enabled ? <QueryView query={tools}>{(all) => <ChatPanel tools={all} />}</QueryView> : <NoModel />
        }
      </QueryView>
    </Page>
  );
}
