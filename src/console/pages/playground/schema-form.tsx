// The fields of a tool's arguments. Each shows one part of them, and reports only what the person changes.

import { type KeyboardEvent, type ReactNode, useState } from "react";
import { type Json, ownValue } from "../../../core/json.ts";
import { stringifyJson } from "../../../core/json-text.ts";
import { SelectField, type SelectOption, TextAreaField, TextField } from "../../components/fields.tsx";
import { EscapedText } from "../../components/text.tsx";
import {
  type Entry,
  entryText,
  isGroup,
  itemName,
  readEntry,
  TypedText,
  withMember,
  withoutItem,
} from "./arguments.ts";
import { canShow, type FieldSpec, MAX_LIST_FIELDS, optionIndex } from "./form-schema.ts";

interface EntryProps<Kind = FieldSpec["kind"]> {
  spec: FieldSpec & { kind: Kind };
  entry: Entry;
  onChange(entry: Entry): void;
}

interface FieldProps extends EntryProps {
  name: string;
  required?: boolean;
}

/** One token with a digit in it, such as PAY-1. */
const looksLikeId = (text: string): boolean => /^\S+$/.test(text) && /\d/.test(text);

/** After an id, Enter submits as in any field. After other text it starts a line, or it would send only the first. */
function submitAfterId(event: KeyboardEvent<HTMLTextAreaElement>): void {
  const { key, shiftKey, repeat, nativeEvent, currentTarget } = event;
  if (key !== "Enter" || shiftKey || nativeEvent.isComposing || !looksLikeId(currentTarget.value)) return;
  event.preventDefault();
  if (!repeat) currentTarget.form?.requestSubmit();
}

/** For a browser that cannot fit a text box to its content. */
export const rowsFor = (text: string): number => text.split("\n", 20).length;

/** Shows the options as JSON unless all are plain words, so that `1` and `"1"` can be told apart. */
function selectOptions(options: Json[]): SelectOption[] {
  const arePlain = options.every((one) => typeof one === "string" && /^\S+(?: \S+)*$/.test(one));
  return options.map((one, index) => [String(index), arePlain ? String(one) : stringifyJson(one)]);
}

function Control({
  name,
  required,
  spec,
  entry,
  onChange,
  asJson,
}: FieldProps & { asJson: boolean }): ReactNode {
  const label = required ? `${name}*` : name;
  const problem = entry instanceof TypedText ? readEntry(entry).problem : undefined;
  const hint = (problem || spec.hint) && (
    <>
      {problem && (
        <strong>
          <EscapedText>{problem}</EscapedText>
        </strong>
      )}
      <EscapedText>{spec.hint}</EscapedText>
    </>
  );
  const common = { label, hint, "aria-invalid": problem !== undefined };
  const typed = (syntax: TypedText["syntax"], text: string): void =>
    onChange(text === "" ? undefined : new TypedText(syntax, text));

  if (asJson) {
    const text = entryText(entry);
    return (
      <TextAreaField
        {...common}
        className="mono"
        placeholder={spec.takes ? `As JSON: ${spec.takes}` : "As JSON"}
        rows={rowsFor(text)}
        value={text}
        onChange={({ target }) => typed("json", target.value)}
      />
    );
  }
  if (spec.kind === "text") {
    const text = String(entry ?? "");
    return (
      <TextAreaField
        {...common}
        dir="auto"
        onKeyDown={submitAfterId}
        rows={rowsFor(text)}
        value={text}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
    );
  }
  if (spec.kind === "number") {
    // Not `type="number"`, which reports text such as 1-0 as empty.
    return (
      <TextField
        {...common}
        placeholder={spec.takes}
        value={entryText(entry)}
        onChange={({ target }) => typed("number", target.value)}
      />
    );
  }
  if (spec.kind === "choice") {
    return (
      <SelectField
        {...common}
        options={[["-1", ""], ...selectOptions(spec.options)]}
        value={optionIndex(spec.options, entry)}
        onChange={({ target }) => onChange(spec.options[Number(target.value)])}
      />
    );
  }
  return (
    <fieldset>
      <legend>
        <EscapedText>{label}</EscapedText>
      </legend>
      {hint && <small>{hint}</small>}
      {spec.kind === "list" && <Items name={name} spec={spec} entry={entry} onChange={onChange} />}
      {spec.kind === "group" && <Members spec={spec} entry={entry} onChange={onChange} />}
    </fieldset>
  );
}

/** A control, and a button that swaps it for a JSON editor. An entry that the control cannot show gets the editor. */
function Field({ children, ...field }: FieldProps & { children?: ReactNode }): ReactNode {
  const { name, spec, entry, onChange } = field;
  const [wantsJson, setWantsJson] = useState(false);
  const asJson = wantsJson || !canShow(spec, entry);
  const { value = entry } = entry instanceof TypedText ? readEntry(entry) : {};
  const isLocked = asJson && !canShow(spec, value);
  function change(changed: Entry): void {
    // An editor that has been emptied stays, since the person is still typing in it.
    setWantsJson(asJson);
    onChange(changed);
  }
  function toggle(): void {
    setWantsJson(!asJson);
    if (asJson && value !== entry) onChange(value);
  }
  return (
    <div className="argument">
      <Control {...field} asJson={asJson} onChange={change} />
      <div className="row">
        <button
          type="button"
          className="quiet small"
          aria-pressed={asJson}
          aria-description={`Edit ${name} as JSON`}
          title={isLocked ? "Only JSON can show this." : undefined}
          disabled={isLocked}
          onClick={toggle}
        >
          JSON
        </button>
        {children}
      </div>
    </div>
  );
}

function Items({ name, spec, entry, onChange }: EntryProps<"list"> & { name: string }): ReactNode {
  const items: Entry[] = Array.isArray(entry) ? entry : [];
  return (
    <>
      {items.map((item, index) => (
        <Field
          key={index}
          name={itemName(name, index)}
          spec={spec.item}
          entry={item}
          onChange={(changed) => onChange(items.with(index, changed))}
        >
          <button
            type="button"
            className="quiet small"
            aria-description={itemName(name, index)}
            onClick={({ currentTarget }) => {
              // This button may be about to go, so the focus moves to Add.
              currentTarget.closest("fieldset")?.querySelector<HTMLElement>(":scope > button")?.focus();
              onChange(withoutItem(items, index));
            }}
          >
            Remove
          </button>
        </Field>
      ))}
      <button
        type="button"
        className="small"
        aria-description={`Add an item to ${name}`}
        disabled={items.length >= MAX_LIST_FIELDS}
        onClick={() => onChange([...items, undefined])}
      >
        Add
      </button>
    </>
  );
}

/** A field for each member of an object. */
export function Members({ spec, entry, onChange }: EntryProps<"group">): ReactNode {
  const group = isGroup(entry) ? entry : {};
  return spec.members.map((member) => (
    <Field
      key={member.name}
      {...member}
      entry={ownValue(group, member.name)}
      onChange={(changed) => onChange(withMember(group, member.name, changed))}
    />
  ));
}
