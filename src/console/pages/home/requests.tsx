import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { truncatedList } from "../../../core/text/format.ts";
import { Badge } from "../../components/badge.tsx";
import { Card } from "../../components/page.tsx";
import { PAGE_SIZE, ShowMoreButton, Table } from "../../components/table.tsx";
import { Code, EscapedText } from "../../components/text.tsx";
import { Timestamp } from "../../components/time.tsx";
import { type Requestable, useRequestable } from "../../data/requestable.ts";
import { requestPath } from "../approvals/path.ts";

const FIRST_SHOWN = 5;
const MAX_TOOLS_NAMED = 3;

const isAskedFor = ({ pending, approved }: Requestable): boolean => Boolean(pending ?? approved);

function RequestState({ pending, approved, by, for: longest }: Requestable): ReactNode {
  return (
    <div className="tool">
      {approved && (
        <span>
          <Badge>active</Badge> until <Timestamp at={approved.until} />
        </span>
      )}
      {pending && (
        <span>
          <Badge>pending</Badge> with <EscapedText>{by.join(" or ")}</EscapedText>
        </span>
      )}
      {!approved && !pending && <span className="muted">You may ask, for up to {longest}</span>}
    </div>
  );
}

/** Shown only to those who may ask for something. The tools' card reports a failure of the same operation. */
export function RequestsCard(): ReactNode {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  const requestable = useRequestable().data?.requestable;
  if (!requestable?.length) return null;
  const rows = requestable.toSorted((a, b) => Number(isAskedFor(b)) - Number(isAskedFor(a)));
  return (
    <Card title="Access on request">
      <Table
        label="Access on request"
        rows={rows.slice(0, limit)}
        rowKey={({ grant }) => grant}
        empty={null}
        columns={{
          Grant: ({ grant }) => <Link href={requestPath(grant)}>{grant}</Link>,
          Tools: ({ connector, tools }) => (
            <Code>
              {truncatedList(
                tools.map(({ name }) => `${connector}.${name}`),
                MAX_TOOLS_NAMED,
              )}
            </Code>
          ),
          State: (row) => <RequestState {...row} />,
          Actions: (row) =>
            !isAskedFor(row) && (
              <Link className="button small" href={requestPath(row.grant)} aria-description={row.grant}>
                Ask
              </Link>
            ),
        }}
      />
      {rows.length > limit && <ShowMoreButton of="Grants" onClick={() => setLimit(limit + PAGE_SIZE)} />}
    </Card>
  );
}
