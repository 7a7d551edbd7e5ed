import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { JsonObject } from "../../../core/json.ts";
import { address, useQueryString } from "../../data/address.ts";
import { ask } from "../../data/api.ts";
import { useMe } from "../../data/queries.ts";
import { Area, Field, submitted } from "../../parts/fields.tsx";
import { Card, Page } from "../../parts/page.tsx";
import { Boundary, Empty, Loaded, Notice, Problem } from "../../parts/states.tsx";
import { Code, Prose, Text } from "../../parts/text.tsx";
import { parsedObject } from "./json.ts";
import { NoTools } from "./no-tools.tsx";
import { type Result, ResultView } from "./result.tsx";
import { filledIn, SchemaForm } from "./schema-form.tsx";
import { byConnector, sourceOf, type Tool, useTools } from "./tools.ts";

const MOST_LISTED = 200;

function Trial({ name, listed }: { name: string; listed: Tool | undefined }): ReactNode {
  // The form stays when its tool is taken away, so that the refusal can be seen.
  const [first] = useState(listed);
  const tool = listed ?? first;
  const [value, setValue] = useState<JsonObject>({});
  const [json, setJson] = useState<string>();
  const call = useMutation({
    mutationFn: async (given: JsonObject | string) =>
      ask<Result>("/api/v1/playground/call", {
        name,
        arguments: typeof given === "string" ? parsedObject(given, "The arguments") : given,
      }),
  });
  const toForm = useMutation({
    mutationFn: async (text: string) => setValue(parsedObject(text, "The arguments")),
    onSuccess: () => setJson(undefined),
  });
  const [top, outcome] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  // The keyboard goes on in the form, and not through the rest of the list.
  useEffect(() => {
    top.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [top]);
  useEffect(() => {
    if (call.data ?? call.error) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [call.data, call.error, outcome]);
  const text = json ?? JSON.stringify(filledIn(value, tool?.inputSchema ?? {}), null, 2);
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
    <form className="stack" onSubmit={submitted(() => submit(text))}>
      <Area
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
          <Notice tone="warn">This tool is not listed for you. Call it to see why it is refused.</Notice>
        )}
        <Prose>{tool?.description}</Prose>
        <Problem error={toForm.error} />
        {tool && json === undefined ? (
          <Boundary fallback={editor}>
            <SchemaForm schema={tool.inputSchema} value={value} onChange={setValue} onSubmit={submit}>
              {button}
            </SchemaForm>
          </Boundary>
        ) : (
          editor
        )}
      </Card>
      <div aria-live="polite" ref={outcome}>
        <Problem error={call.error} />
        {call.data && <ResultView result={call.data} />}
      </div>
    </div>
  );
}

function Picker({ tools, chosen }: { tools: Tool[]; chosen: string | undefined }): ReactNode {
  const [search, setSearch] = useState("");
  const found = tools.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  return (
    <div className="card stack tight picker">
      <Field
        label="Find a tool"
        type="search"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <nav aria-label="Tools">
        {byConnector(found.slice(0, MOST_LISTED)).map(([connector, some]) => (
          <div key={connector}>
            <p>{connector}</p>
            {some.map((tool) => (
              <Link
                key={tool.name}
                href={address("/playground", { tool: tool.name })}
                aria-current={tool.name === chosen ? "page" : undefined}
              >
                <Text>{sourceOf(tool).tool}</Text>
              </Link>
            ))}
          </div>
        ))}
      </nav>
      {found.length === 0 && <small>No tool matches.</small>}
      {found.length > MOST_LISTED && <small>Search for the other {found.length - MOST_LISTED}.</small>}
    </div>
  );
}

export function Playground(): ReactNode {
  const [{ tool: chosen }] = useQueryString();
  const tools = useTools();
  const me = useMe().data;
  return (
    <Page
      title="Playground"
      about={`Call a tool through the broker as ${me?.subject}, with the same checks that an agent gets.`}
    >
      <Loaded query={tools}>
        {(all) => {
          if (all.length === 0 && !chosen) return <NoTools />;
          const listed = all.find(({ name }) => name === chosen);
          return (
            <div className="aside-first">
              <Picker tools={all} chosen={chosen} />
              {chosen ? (
                <Trial key={chosen} name={chosen} listed={listed} />
              ) : (
                <Empty title="Choose a tool.">Its form is built from its reviewed schema.</Empty>
              )}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
