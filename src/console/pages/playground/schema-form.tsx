import { type Schema, Validator } from "@cfworker/json-schema";
import type { FormProps } from "@rjsf/core";
// The package's index imports a validator that it does not depend on.
import Form from "@rjsf/core/lib/components/Form.js";
import type { IconButtonProps, RJSFSchema, ValidatorType } from "@rjsf/utils";
import { type ReactNode, useMemo } from "react";
import type { JsonObject } from "../../../core/json.ts";
import { Prose } from "../../components/text.tsx";
import { formSchema } from "./form-schema.ts";

/**
 * The broker validates the call, so the form needs a validator only to tell which branch of a `oneOf` a value
 * is in. rjsf's usual validator compiles schemas with eval, which the content security policy forbids.
 */
const validator: ValidatorType = {
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  rawValidation: () => ({}),
  isValid(schema, data, { $defs, definitions }) {
    try {
      return new Validator(structuredClone({ $defs, definitions, ...schema }) as Schema, "2020-12").validate(
        data,
      ).valid;
    } catch {
      return false;
    }
  },
};

const buttonTemplate =
  (label: string) =>
  ({ id, onClick, disabled }: IconButtonProps): ReactNode => (
    <button type="button" className="small" id={id} onClick={onClick} disabled={disabled}>
      {label}
    </button>
  );

/**
 * Replaces rjsf's own templates for descriptions and unsupported fields, which can render an upstream's
 * Markdown.
 */
const templates: FormProps["templates"] = {
  ButtonTemplates: { AddButton: buttonTemplate("Add"), RemoveButton: buttonTemplate("Remove") },
  DescriptionFieldTemplate: ({ id, description }) => (
    <div id={id}>
      <Prose>{description}</Prose>
    </div>
  ),
  UnsupportedFieldTemplate: () => <small>The form has no field for this. Give it as JSON.</small>,
};

const UI_SCHEMA = { "ui:globalOptions": { orderable: false }, "ui:title": "" };
/** Optional fields that the user leaves alone are left out of the call, as a model would leave them out. */
const DEFAULT_VALUE_BEHAVIOUR = {
  emptyObjectFields: "populateRequiredDefaults",
  constAsDefaults: "skipOneOf",
  arrayMinItems: { populate: "requiredOnly" },
} as const;

/**
 * Leaves out the optional arguments that are empty, such as a group of fields that was filled in and then
 * cleared.
 */
export function withoutEmptyArguments(value: JsonObject, { required }: JsonObject): JsonObject {
  const isEmpty = (one: unknown): boolean =>
    one === undefined || (typeof one === "object" && one !== null && Object.values(one).every(isEmpty));
  const isRequired = (name: string): boolean => Array.isArray(required) && required.includes(name);
  return Object.fromEntries(Object.entries(value).filter(([name, one]) => isRequired(name) || !isEmpty(one)));
}

interface SchemaFormProps {
  schema: JsonObject;
  value: JsonObject;
  onChange(value: JsonObject): void;
  onSubmit(value: JsonObject): void;
  children: ReactNode;
}

export function SchemaForm({ schema, value, onChange, onSubmit, children }: SchemaFormProps): ReactNode {
  return (
    <Form
      className="schema-form stack"
      schema={useMemo(() => formSchema(schema) as RJSFSchema, [schema])}
      uiSchema={UI_SCHEMA}
      validator={validator}
      templates={templates}
      // The browser's own validation would demand the required fields of a group that is itself optional.
      noHtml5Validate
      useFallbackUiForUnsupportedType
      experimental_defaultFormStateBehavior={DEFAULT_VALUE_BEHAVIOUR}
      formData={value}
      onChange={({ formData }) => onChange(formData ?? {})}
      onSubmit={({ formData }) => onSubmit(withoutEmptyArguments(formData ?? {}, schema))}
    >
      {children}
    </Form>
  );
}
