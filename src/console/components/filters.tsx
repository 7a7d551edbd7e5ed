import { type ReactNode, useEffect, useRef } from "react";
import { type QueryParams, useQueryString } from "../data/query-string.ts";
import { type FormValues, handleSubmit, SelectField, type SelectOption, TextField } from "./fields.tsx";
import { formatLocalTime } from "./time.tsx";

/** A plain string is the label of a text field. */
type Filter = string | { label: string; options: readonly SelectOption[] } | { label: string; time: true };

const isTime = (filter: Filter | undefined): boolean => typeof filter === "object" && "time" in filter;

/** A form whose fields mirror the URL's query parameters of the same names. */
export function Filters({ by }: { by: Record<string, Filter> }): ReactNode {
  const [query, setQuery] = useQueryString();
  const form = useRef<HTMLFormElement>(null);
  const names = Object.keys(by);
  const valuesJson = JSON.stringify(
    names.map((name) => [
      name,
      isTime(by[name]) ? formatLocalTime(query[name] ?? "").slice(0, 16) : (query[name] ?? ""),
    ]),
  );
  // Sets the values on the existing inputs instead of remounting them, so that the one being typed in keeps
  // the focus.
  useEffect(() => {
    for (const [name, value] of JSON.parse(valuesJson)) {
      const field = form.current?.elements.namedItem(name);
      if (field && "value" in field) field.value = value;
    }
  }, [valuesJson]);

  function apply(values: FormValues): void {
    const entries = names.map((name) => {
      const value = values[name];
      return [name, value && isTime(by[name]) ? new Date(value).toISOString() : value];
    });
    setQuery(Object.fromEntries(entries) as QueryParams);
  }

  return (
    <search>
      <form ref={form} className="filters" onSubmit={handleSubmit(apply)}>
        {Object.entries(by).map(([name, filter]) => {
          if (typeof filter === "string") return <TextField key={name} name={name} label={filter} />;
          if ("time" in filter)
            return <TextField key={name} name={name} label={filter.label} type="datetime-local" />;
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
    </search>
  );
}
