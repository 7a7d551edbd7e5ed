import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { CheckField, handleSubmit, TextAreaField } from "../../components/fields.tsx";
import { ReceiptLink } from "../../components/links.tsx";
import { Collapsible, Page } from "../../components/page.tsx";
import { EmptyState, ErrorBanner, QueryView } from "../../components/states.tsx";
import { Code, CodeBlock, EscapedText } from "../../components/text.tsx";
import { fetchJson } from "../../data/api.ts";
import { type ChatEntry, useConversation } from "./conversation.ts";
import { OutcomeBadge } from "./result.tsx";
import { groupByConnector, NoTools, type PlaygroundTool, toolOrigin, useGrantedTools } from "./tools.tsx";

function ChatEntryView({ entry }: { entry: ChatEntry }): ReactNode {
  if (entry.type === "error") return <ErrorBanner error={entry} />;
  if (entry.type !== "call") {
    return (
      <p className={`message ${entry.type}`}>
        <EscapedText>{entry.text}</EscapedText>
      </p>
    );
  }
  const { name, round, result } = entry;
  return (
    <div className="card stack tight">
      <div className="row">
        <Code>{name}</Code>
        <small className="first">round {round}</small>
        {result && <OutcomeBadge code={result.code} isError={result.isError} />}
        {result?.invocationId && <ReceiptLink id={result.invocationId} />}
      </div>
      <CodeBlock value={entry.arguments} />
      {result && <CodeBlock value={result.text} />}
    </div>
  );
}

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

function ChatPanel({ tools }: { tools: PlaygroundTool[] }): ReactNode {
  const [chosen, setChosen] = useState(new Set<string>());
  const [text, setText] = useState("");
  const { entries, busy, say, stop, clear } = useConversation();
  const form = useRef<HTMLFormElement>(null);
  const offered = tools.filter(({ name }) => chosen.has(name));
  useEffect(() => {
    if (entries.length > 0) form.current?.scrollIntoView({ block: "nearest" });
  }, [entries]);
  function submit(): void {
    if (busy || text.trim() === "") return;
    void say(text, {
      connectors: groupByConnector(offered).map(([connector]) => connector),
      tools: offered.map(({ name }) => name),
    });
    setText("");
  }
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
        <form ref={form} className="stack tight" onSubmit={handleSubmit(submit)}>
          <TextAreaField
            label="Message"
            required
            rows={2}
            value={text}
            ref={(input) => input?.setCustomValidity(offered.length === 0 ? "Choose a connector first." : "")}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={sendOnEnter}
          />
          <div className="row end">
            <button type="button" disabled={entries.length === 0} onClick={busy ? stop : clear}>
              {busy ? "Stop" : "New chat"}
            </button>
            <button type="submit" className="primary" aria-busy={busy}>
              Send
            </button>
          </div>
        </form>
      </div>
    </div>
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
          enabled ? (
            <QueryView query={tools}>{(all) => <ChatPanel tools={all} />}</QueryView>
          ) : (
            <EmptyState title="This server has no model.">
              Set <code>TOOLGRANT_MODEL_URL</code>, <code>TOOLGRANT_MODEL_KEY</code> and{" "}
              <code>TOOLGRANT_MODEL</code> on the controller.
            </EmptyState>
          )
        }
      </QueryView>
    </Page>
  );
}
