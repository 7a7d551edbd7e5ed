import { type ReactNode, useMemo, useState } from "react";
import type { JsonObject } from "../../../core/json.ts";
import { quoted } from "../../../core/text/escape.ts";
import { TextAreaField } from "../../components/fields.tsx";
import { Collapsible } from "../../components/page.tsx";
import { ErrorBanner } from "../../components/states.tsx";
import { CodeBlock } from "../../components/text.tsx";
import { type Entry, entryText, isGroup, readArguments, TypedText } from "./arguments.ts";
import { type FieldSpec, formSpec } from "./form-schema.ts";
import { Members, rowsFor } from "./schema-form.tsx";

/** Why the form cannot take the place of the JSON editor, if it cannot. */
function formProblem({ members }: FieldSpec & { kind: "group" }, entry: Entry): string | undefined {
  const { value, problem } = isGroup(entry) ? { value: entry } : readArguments(entry);
  const unknown = Object.keys(value ?? {}).find((key) => !members.some(({ name }) => name === key));
  if (unknown === undefined) return problem;
  return `The form has no field for ${quoted(unknown)}. Remove it, or make this call as JSON.`;
}

interface ArgumentsEditorProps {
  /** Undefined for a tool that is not listed. */
  schema: JsonObject | undefined;
  entry: Entry;
  onChange(entry: Entry): void;
}

/** All the arguments, as a form or in one JSON editor. */
export function ArgumentsEditor({ schema, entry, onChange }: ArgumentsEditorProps): ReactNode {
  const spec = useMemo(() => formSpec(schema ?? {}), [schema]);
  const [refused, setRefused] = useState<{ entry: Entry; message: string }>();
  const form = spec.kind === "group" ? spec : undefined;
  const showsForm = form && !(entry instanceof TypedText) && formProblem(form, entry) === undefined;
  const text = entryText(entry ?? {});
  const toJson = (): void => onChange(new TypedText("json", text));
  function toForm(): void {
    const message = form && formProblem(form, entry);
    if (message === undefined) onChange(readArguments(entry).value);
    else setRefused({ entry, message });
  }
  return (
    <div className="stack schema-form">
      {form && (
        <div className="row spread">
          <h3>Arguments</h3>
          <button type="button" className="small" onClick={showsForm ? toJson : toForm}>
            {showsForm ? "Edit as JSON" : "Use the form"}
          </button>
        </div>
      )}
      {refused?.entry === entry && <ErrorBanner error={refused} />}
      {showsForm ? (
        <>
          {form.members.length === 0 && <p className="muted">This tool takes none.</p>}
          <Members spec={form} entry={entry} onChange={onChange} />
        </>
      ) : (
        <TextAreaField
          label="Arguments, as JSON"
          className="mono whole"
          rows={Math.max(8, rowsFor(text))}
          value={text}
          onChange={({ target }) => onChange(new TypedText("json", target.value))}
        />
      )}
      {schema && (
        <Collapsible summary="The tool's input schema">
          <CodeBlock value={schema} />
        </Collapsible>
      )}
    </div>
  );
}
