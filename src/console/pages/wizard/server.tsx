import type { ReactNode } from "react";
import { Link } from "wouter";
import type { TemplateSummary } from "../../../core/manifest/templates/summary.ts";
import { urlError } from "../../../core/manifest/values.ts";
import { SelectField, TextField } from "../../components/fields.tsx";
import { Banner } from "../../components/states.tsx";
import { EscapedText } from "../../components/text.tsx";
import { type DraftProps, templateDefaults, type WizardDraft } from "./draft.ts";

const NAME_PATTERN = "[a-z0-9]([a-z0-9\\-]*[a-z0-9])?";

function TemplatePicker({
  draft,
  edit,
  templates,
}: DraftProps & { templates: TemplateSummary[] }): ReactNode {
  function choose(template: TemplateSummary | undefined): void {
    const isNamed = draft.name !== "" && draft.name !== draft.template?.name;
    edit({ ...templateDefaults(template), name: isNamed ? draft.name : (template?.name ?? "") });
  }
  return (
    <fieldset className="choices" aria-label="Template">
      {[undefined, ...templates].map((template) => (
        <label key={template?.name ?? ""}>
          <input
            type="radio"
            name="template"
            checked={template?.name === draft.template?.name}
            onChange={() => choose(template)}
          />
          <strong>{template?.name ?? "Any MCP server"}</strong>
          <small>
            <EscapedText>
              {template ? template.description : "Give its address. No template limits its tools."}
            </EscapedText>
          </small>
        </label>
      ))}
    </fieldset>
  );
}

/** `templates` is undefined when an existing Connector is edited, whose name and template cannot be changed. */
export function ServerFields({
  draft,
  edit,
  templates,
  isNameTaken,
}: DraftProps & { templates: TemplateSummary[] | undefined; isNameTaken: boolean }): ReactNode {
  const { template, settings } = draft;
  const urlProblem = draft.url && urlError(draft.url.trim());
  const bind = (field: "name" | "url" | "description") => ({
    name: field,
    value: draft[field],
    onChange: ({ target }: { target: HTMLInputElement }) => edit({ [field]: target.value }),
  });
  return (
    <>
      {templates && <TemplatePicker draft={draft} edit={edit} templates={templates} />}
      {template?.prerequisites.map(({ description }) => (
        <Banner key={description}>{description}</Banner>
      ))}
      <div className="fields">
        {templates && (
          <TextField
            label="Name"
            required
            maxLength={63}
            pattern={NAME_PATTERN}
            aria-invalid={isNameTaken}
            hint="Lower-case letters, digits and hyphens. Agents see its tools as NAME__TOOL."
            {...bind("name")}
          />
        )}
        <TextField label="Description (optional)" {...bind("description")} />
        {!template?.url && (
          <TextField
            label="URL"
            type="url"
            required
            placeholder="https://mcp.example.com/mcp"
            ref={(input) => input?.setCustomValidity(urlProblem ? `The URL ${urlProblem}` : "")}
            {...bind("url")}
          />
        )}
        <SelectField
          label="Transport"
          options={[
            ["streamable-http", "Streamable HTTP"],
            ["sse", "HTTP+SSE (2024)"],
          ]}
          value={draft.transport}
          onChange={({ target }) => edit({ transport: target.value as WizardDraft["transport"] })}
        />
        {template?.settings.map(({ name, description, required }) => (
          <TextField
            key={name}
            label={name}
            hint={description}
            required={required}
            value={settings[name] ?? ""}
            onChange={({ target }) => edit({ settings: { ...settings, [name]: target.value } })}
          />
        ))}
      </div>
      {isNameTaken && (
        <Banner tone="bad">
          <p role="alert">A connector has this name already. Choose another name, or edit that one.</p>
          <Link className="button small" href={`/connectors/${draft.name}/edit`}>
            Edit {draft.name}
          </Link>
        </Banner>
      )}
    </>
  );
}
