import type { ReactNode } from "react";
import { CheckField } from "../../components/fields.tsx";
import type { DraftProps, WizardDraft } from "./draft.ts";

const RECORDED: WizardDraft["record"] = ["arguments", "results"];

/** The Connector's `record`. It is beside the tools, since marking one as `read` is what stops its arguments being kept. */
export function RecordFields({ draft: { record }, edit }: DraftProps): ReactNode {
  return (
    <div className="stack tight">
      <h3>Receipts</h3>
      <div className="row">
        {RECORDED.map((what) => (
          <CheckField
            key={what}
            label={`Record all ${what}`}
            checked={record.includes(what)}
            onChange={({ target }) =>
              edit({
                record: RECORDED.filter((one) => (one === what ? target.checked : record.includes(one))),
              })
            }
          />
        ))}
      </div>
      <small>
        By default a receipt keeps no result, and of a tool that only reads, just the arguments that a rule
        checks.
      </small>
    </div>
  );
}
