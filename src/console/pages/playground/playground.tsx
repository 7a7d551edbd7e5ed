import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { hasUnsafeInteger, type JsonObject, roundNumbers } from "../../../core/json.ts";
import { handleSubmit, parseJsonObject, TextAreaField, TextField } from "../../components/fields.tsx";
import { Card, Page } from "../../components/page.tsx";
import { Banner, EmptyState, ErrorBanner, ErrorBoundary, QueryView } from "../../components/states.tsx";
import { Code, EscapedText, Prose } from "../../components/text.tsx";
import { fetchJson } from "../../data/api.ts";
import { useCurrentUser } from "../../data/queries.ts";
import { useQueryString, withQuery } from "../../data/query-string.ts";
import { type PlaygroundResult, ResultView } from "./result.tsx";
import { SchemaForm, withoutEmptyArguments } from "./schema-form.tsx";
import { groupByConnector, NoTools, type PlaygroundTool, toolOrigin, useGrantedTools } from "./tools.tsx";

const MAX_LISTED_TOOLS = 200;
const FORM_ROUNDS = "The form rounds a number of over 15 digits.";

function CallPanel({ name, listed }: { name: string; listed: PlaygroundTool | undefined }): ReactNode {
  // Remember the tool, so that its form stays if access is taken away, and the user can see the refusal.
  const [initialTool] = useState(listed);
  const tool = listed ?? initialTool;
  const [value, setValue] = useState<JsonObject>({});
  const [json, setJson] = useState<string>();
  const call = useMutation({
    async mutationFn(given: JsonObject | string) {
      if (hasUnsafeInteger(given))
        throw new Error(`${FORM_ROUNDS} Choose “Edit as JSON”, and type it again.`);
      return fetchJson<PlaygroundResult>("/api/v1/playground/call", {
        name,
        arguments: typeof given === "string" ? parseJsonObject(given, "The arguments") : given,
      });
    },
  });
  const toForm = useMutation({
    async mutationFn(text: string) {
      const parsed = parseJsonObject(text, "The arguments");
      if (roundNumbers(parsed) !== parsed) throw new Error(`${FORM_ROUNDS} Make this call as JSON.`);
      setValue(parsed);
    },
    onSuccess: () => setJson(undefined),
  });
  const [top, outcome] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  // Move the focus to the form, so that a keyboard user need not tab through the rest of the tool list.
  useEffect(() => {
    top.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [top]);
  useEffect(() => {
    if (call.data ?? call.error) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [call.data, call.error, outcome]);
  const text = json ?? JSON.stringify(withoutEmptyArguments(value, tool?.inputSchema ?? {}), null, 2);
  const submit = (given: JsonObject | string): void => void (call.isPending || call.mutate(given));
  const button = (
    <footer className="row">
      <button type="submit" className="primary" aria-busy={call.isPending}>
        Call
      </button>
      <small>A real call, with a receipt.</small>
    </footer>
  );
  const editor = (
    <form className="stack" onSubmit={handleSubmit(() => submit(text))}>
      <TextAreaField
        label="Arguments, as JSON"
        className="mono"
        rows={8}
        value={text}
        onChange={({ target }) => setJson(target.value)}
      />
      {button}
    </form>
  );
  const toggle = tool && (
    <button
      type="button"
      className="small"
      onClick={() => (json === undefined ? setJson(text) : toForm.mutate(json))}
    >
      {json === undefined ? "Edit as JSON" : "Use the form"}
    </button>
  );
  return (
    <div className="stack" ref={top} tabIndex={-1}>
      <Card title={<Code>{name}</Code>} actions={toggle}>
        {!listed && (
          <Banner tone="warn">This tool is not listed for you. Call it to see why it is refused.</Banner>
        )}
        <Prose>{tool?.description}</Prose>
        <ErrorBanner error={toForm.error} />
        {tool && json === undefined ? (
          <ErrorBoundary fallback={editor}>
            <SchemaForm schema={tool.inputSchema} value={value} onChange={setValue} onSubmit={submit}>
              {button}
            </SchemaForm>
          </ErrorBoundary>
        ) : (
          editor
        )}
      </Card>
      <div aria-live="polite" ref={outcome}>
        <ErrorBanner error={call.error} />
        {call.data && <ResultView result={call.data} />}
      </div>
    </div>
  );
}

function ToolPicker({ tools, chosen }: { tools: PlaygroundTool[]; chosen: string | undefined }): ReactNode {
  const [search, setSearch] = useState("");
  const matching = tools.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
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

export function PlaygroundPage(): ReactNode {
  const [{ tool: chosen }] = useQueryString();
  const tools = useGrantedTools();
  const me = useCurrentUser().data;
  return (
    <Page
      title="Playground"
      description={`Call a tool through the broker as ${me?.subject}, with the same checks that an agent gets.`}
    >
      <QueryView query={tools}>
        {(all) => {
          if (all.length === 0 && !chosen) return <NoTools />;
          const listed = all.find(({ name }) => name === chosen);
          return (
            <div className="aside-first">
              <ToolPicker tools={all} chosen={chosen} />
              {chosen ? (
                <CallPanel key={chosen} name={chosen} listed={listed} />
              ) : (
                <EmptyState title="Choose a tool.">Its form is built from its reviewed schema.</EmptyState>
              )}
            </div>
          );
        }}
      </QueryView>
    </Page>
  );
}
