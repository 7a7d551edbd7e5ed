import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { findToken, type PastedToken } from "../../core/text/tokens.ts";
import { type QueryParams, useQueryString } from "../data/query-string.ts";
import { type FormValues, handleSubmit, SelectField, type SelectOption, TextField } from "./fields.tsx";
import { describeTimeZone, formatLocalTime } from "./time.tsx";

/** A plain string is the label of a text field. */
type Filter = string | { label: string; options: readonly SelectOption[] } | { label: string; time: true };

const isTime = (filter: Filter | undefined): boolean => typeof filter === "object" && "time" in filter;

const TOKEN_NOTES: Record<PastedToken["kind"], string> = {
  key: "That was a key's token. Only its id was kept.",
  run: "That was a run's token. Only its id was kept.",
  jwt: "That was a token from an identity provider, and was dropped. Filter by its subject instead.",
};

/** A time that was not edited stays exact: its field shows neither milliseconds nor which of two repeated hours it is. */
function toInstant(local: string, before = ""): string {
  const instant = new Date(local).toISOString();
  return formatLocalTime(instant) === formatLocalTime(before) ? before : instant;
}

function fillIn(form: HTMLFormElement | null, values: [name: string, value: string][]): void {
  for (const [name, value] of values) {
    const field = form?.elements.namedItem(name);
    if (field && "value" in field) field.value = value;
  }
}

/**
 * A form whose fields mirror the URL's query parameters of the same names. A token in any field is replaced by its id,
 * which goes to the field named `key` or `run` if there is one.
 */
export function Filters({ by }: { by: Record<string, Filter> }): ReactNode {
  const [query, setQuery] = useQueryString();
  const [note, setNote] = useState<string>();
  const form = useRef<HTMLFormElement>(null);
  const zoneId = useId();
  const names = Object.keys(by);
  const fieldValues = (values: QueryParams): [string, string][] =>
    names.map((name) => [
      name,
      isTime(by[name]) ? formatLocalTime(values[name] ?? "") : (values[name] ?? ""),
    ]);
  const valuesJson = JSON.stringify(fieldValues(query));
  // Sets the values on the existing inputs instead of remounting them, so that the one being typed in keeps
  // the focus.
  useEffect(() => fillIn(form.current, JSON.parse(valuesJson)), [valuesJson]);

  function apply(values: FormValues): void {
    const change: QueryParams = {};
    const ids: QueryParams = {};
    setNote(undefined);
    for (const name of names) {
      const value = values[name];
      const token = findToken(value ?? "");
      if (token) {
        change[name] = undefined;
        ids[token.kind in by ? token.kind : name] = token.id;
        setNote(TOKEN_NOTES[token.kind]);
      } else change[name] = value && isTime(by[name]) ? toInstant(value, query[name]) : value;
    }
    // The URL may stay as it is, and a token must leave its field all the same.
    fillIn(form.current, fieldValues({ ...change, ...ids }));
    setQuery({ ...change, ...ids });
  }

  return (
    <search>
      <form ref={form} className="filters" onSubmit={handleSubmit(apply)}>
        {Object.entries(by).map(([name, filter]) => {
          if (typeof filter === "string") return <TextField key={name} name={name} label={filter} />;
          if ("time" in filter)
            return (
              <TextField
                key={name}
                name={name}
                label={filter.label}
                type="datetime-local"
                step={1}
                min="1970-01-01T00:00"
                max="9999-01-01T00:00"
                aria-describedby={zoneId}
              />
            );
          return (
            <SelectField key={name} name={name} {...filter} onChange={() => form.current?.requestSubmit()} />
          );
        })}
        <div className="row">
          <button type="submit">Filter</button>
          {names.some((name) => query[name]) && (
            <button type="button" className="quiet" onClick={() => apply({})}>
              Clear
            </button>
          )}
        </div>
      </form>
      {Object.values(by).some(isTime) && <small id={zoneId}>Times are in {describeTimeZone()}. </small>}
      <small aria-live="polite">{note}</small>
    </search>
  );
}
