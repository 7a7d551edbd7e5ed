// Labelled form controls, and the functions that read a submitted form.

import { type ComponentProps, type FormEvent, type ReactNode, useId } from "react";
import { messageOf } from "../../core/fault.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { parseTypedJson } from "../data/json-tokens.ts";
import { EscapedText } from "./text.tsx";

interface LabelProps {
  label: string;
  hint?: ReactNode;
}

function LabelledControl({
  label,
  hint,
  control,
}: LabelProps & { control: (ariaProps: object) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>
        <EscapedText>{label}</EscapedText>
      </label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <small id={`${id}-hint`}>
          <EscapedText>{hint}</EscapedText>
        </small>
      )}
    </div>
  );
}

const NO_AUTOCORRECT = { autoComplete: "off", autoCapitalize: "off", spellCheck: false };

export function TextField({ label, hint, ...input }: LabelProps & ComponentProps<"input">): ReactNode {
  return (
    <LabelledControl
      label={label}
      hint={hint}
      control={(ariaProps) => <input {...NO_AUTOCORRECT} {...ariaProps} {...input} />}
    />
  );
}

export function TextAreaField({ label, hint, ...input }: LabelProps & ComponentProps<"textarea">): ReactNode {
  return (
    <LabelledControl
      label={label}
      hint={hint}
      control={(ariaProps) => <textarea {...NO_AUTOCORRECT} {...ariaProps} {...input} />}
    />
  );
}

export type SelectOption = string | [value: string, label: string];

export function SelectField({
  label,
  hint,
  options,
  ...input
}: LabelProps & ComponentProps<"select"> & { options: readonly SelectOption[] }): ReactNode {
  const items = options.map((option) => {
    const [value, text] = typeof option === "string" ? [option, option] : option;
    return (
      <option key={value} value={value}>
        {escapeLine(text)}
      </option>
    );
  });
  return (
    <LabelledControl
      label={label}
      hint={hint}
      control={(ariaProps) => (
        <select {...ariaProps} {...input}>
          {items}
        </select>
      )}
    />
  );
}

export function CheckField({ label, ...input }: { label: ReactNode } & ComponentProps<"input">): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      <span>
        <EscapedText>{label}</EscapedText>
      </span>
    </label>
  );
}

export function ReasonField({
  optional = false,
  ...input
}: { optional?: boolean; hint?: string } & ComponentProps<"input">): ReactNode {
  const label = optional ? "Reason (optional)" : "Reason";
  return (
    <TextField
      label={label}
      name="reason"
      required={!optional}
      maxLength={1000}
      hint="Kept in the audit trail."
      {...input}
    />
  );
}

/** A form's trimmed values, by field name. An empty field is undefined. */
export type FormValues = Record<string, string | undefined>;

function readForm(form: HTMLFormElement): FormValues {
  return Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, String(value).trim() || undefined]),
  );
}

export function handleSubmit(
  handle: (values: FormValues) => void,
): (event: FormEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    handle(readForm(event.currentTarget));
  };
}

/** Parses `a, b` into a list. Returns undefined if there are no items. */
export function parseList(text = ""): string[] | undefined {
  const items = text.split(",").flatMap((item) => item.trim() || []);
  return items.length === 0 ? undefined : items;
}

/**
 * Throws an error for the user if the text is not a JSON object. `what` is its plural subject, such as "The
 * arguments".
 */
export function parseJsonObject(text: string, what: string): JsonObject {
  let parsed: unknown;
  try {
    parsed = parseTypedJson(text);
  } catch (error) {
    throw new Error(`${what} cannot be used: the text ${messageOf(error)}`);
  }
  if (isJsonObject(parsed)) return parsed;
  throw new Error(`${what} must be a JSON object.`);
}
