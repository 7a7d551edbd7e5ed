// The "Explain a call" dialog of the access page.
import type { ReactNode } from "react";
import { Badge } from "../components/badge.tsx";
import { ActionButton } from "../components/dialog.tsx";
import {
  type FormValues,
  parseJsonObject,
  parseList,
  TextAreaField,
  TextField,
} from "../components/fields.tsx";
import { Banner } from "../components/states.tsx";
import { Table } from "../components/table.tsx";
import { Code } from "../components/text.tsx";
import { api } from "../data/api.ts";

async function explain({
  connector = "",
  tool = "",
  groups,
  json,
  ...caller
}: FormValues): Promise<ReactNode> {
  const { allowed, code, message, grants } = await api.explain({
    connector,
    tool,
    ...caller,
    groups: parseList(groups),
    arguments: json ? parseJsonObject(json, "The arguments") : undefined,
  });
  return (
    <>
      <Banner tone={allowed ? "good" : "warn"}>
        {allowed ? message : `Refused as \`${code}\`. ${message}`}
      </Banner>
      <Table
        label="Grants of this tool"
        rows={grants}
        rowKey={({ name }) => name}
        empty={null}
        columns={{
          Grant: ({ name }) => name,
          Verdict: ({ verdict }) => <Badge>{verdict}</Badge>,
          Why: ({ reason }) => reason,
          File: ({ file, line }) => <Code>{`${file}:${line}`}</Code>,
        }}
      />
    </>
  );
}

export function ExplainButton(): ReactNode {
  return (
    <ActionButton label="Explain a call" title="Explain a call" confirm="Explain" run={explain}>
      <p>See why a call would be allowed or refused now. Nothing is sent.</p>
      <div className="pairs">
        <TextField label="Connector" name="connector" required />
        <TextField label="Tool" name="tool" required />
        <TextField label="Subject" name="subject" />
        <TextField label="Groups" name="groups" />
        <TextField label="Project, for a run" name="project" />
        <TextField label="Role" name="role" />
        <TextField label="Repository" name="repository" />
        <TextField label="Stage" name="stage" />
      </div>
      <TextAreaField
        label="Arguments (optional)"
        name="json"
        className="mono"
        placeholder='{ "key": "PAY-1" }'
      />
    </ActionButton>
  );
}
