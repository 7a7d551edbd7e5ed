import type { ReactNode } from "react";
import type { InputOf } from "../../../sdk/index.ts";
import {
  CheckField,
  type FormValues,
  parseJsonObject,
  parseList,
  TextAreaField,
  TextField,
} from "../../components/fields.tsx";
import { Code } from "../../components/text.tsx";

type GrantInput = NonNullable<InputOf<"connector_propose">["grant"]>;

/** The wizard holds this state, so that it survives going back a step. */
export interface GrantFormState {
  values: FormValues;
  /** The reviewed tools that the Grant leaves out. */
  excludedTools: string[];
}

/** The Grant that the form describes, or undefined if the form was left empty. Throws if it is incomplete. */
export function toGrantInput(values: FormValues, tools: string[]): GrantInput | undefined {
  const { grant, groups, subjects, project, roles, approvers, expires, rules } = values;
  const to = { groups: parseList(groups), subjects: parseList(subjects), project, roles: parseList(roles) };
  const by = parseList(approvers);
  if (to.groups ?? to.subjects ?? project) {
    if (tools.length === 0) throw new Error("The Grant needs a tool.");
    return {
      name: grant,
      tools,
      to,
      expires,
      approval: by && { by },
      arguments: rules
        ? (parseJsonObject(rules, "The argument rules") as GrantInput["arguments"])
        : undefined,
    };
  }
  if (grant ?? roles ?? by ?? expires ?? rules)
    throw new Error("The Grant needs groups, subjects or a project.");
  return undefined;
}

export function GrantFields({
  tools,
  draft: { values, excludedTools },
  onChange,
}: {
  tools: string[];
  draft: GrantFormState;
  onChange(draft: GrantFormState): void;
}): ReactNode {
  const bind = (name: string) => ({
    name,
    value: values[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) =>
      onChange({ excludedTools, values: { ...values, [name]: target.value } }),
  });
  const setGranted = (tool: string, isGranted: boolean): void =>
    onChange({
      values,
      excludedTools: isGranted ? excludedTools.filter((name) => name !== tool) : [...excludedTools, tool],
    });
  return (
    <>
      <p className="muted">
        A caller must match all that you fill in. Lists are separated by commas. Name nobody to add no Grant.
      </p>
      <div className="fields">
        <TextField label="Groups" placeholder="corp:payments" {...bind("groups")} />
        <TextField label="Subjects" placeholder="ci-bot" {...bind("subjects")} />
        <TextField label="Project" hint="Gives the tools to its runs." {...bind("project")} />
        <TextField label="Roles" hint="Of that project." {...bind("roles")} />
      </div>
      <fieldset className="row checks">
        <legend>Tools to give</legend>
        {tools.map((tool) => (
          <CheckField
            key={tool}
            label={<Code>{tool}</Code>}
            checked={!excludedTools.includes(tool)}
            onChange={({ target }) => setGranted(tool, target.checked)}
          />
        ))}
      </fieldset>
      <TextAreaField
        label="Argument rules (optional)"
        className="mono"
        placeholder='{ "key": { "glob": ["PAY-*"] } }'
        hint="As JSON. They hold for every tool that is given."
        {...bind("rules")}
      />
      <div className="fields">
        <TextField
          label="Approvers (optional)"
          hint="Groups or subjects, one of whom must approve each call."
          {...bind("approvers")}
        />
        <TextField label="Expires (optional)" type="date" {...bind("expires")} />
        <TextField label="Grant name (optional)" maxLength={63} {...bind("grant")} />
        <TextField
          label="Reason (optional)"
          maxLength={1000}
          hint="Kept in the audit trail."
          {...bind("reason")}
        />
      </div>
    </>
  );
}
