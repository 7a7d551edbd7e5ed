import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatNumber } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Card } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { formatWithOffset } from "../../components/time.tsx";
import { useOperation } from "../../data/queries.ts";
import { useQueryString, withQuery } from "../../data/query-string.ts";

type Hour = OutputOf<"calls_activity">["hours"][number];

const OUTCOMES = ["completed", "denied", "failed", "unresolved"] as const;
const DAY = { name: "24h", hours: 24, perBar: 1 };
const PERIODS = [DAY, { name: "7d", hours: 168, perBar: 3 }, { name: "30d", hours: 720, perBar: 12 }];

const sum = (hours: Hour[], outcome: (typeof OUTCOMES)[number]): number =>
  hours.reduce((total, hour) => total + hour[outcome], 0);
const total = (hours: Hour[]): number => OUTCOMES.reduce((all, outcome) => all + sum(hours, outcome), 0);

/**
 * The top of the chart's axis: the smallest round number that is at least `max`, and whose half is a whole
 * number.
 */
function axisMaximum(max: number): number {
  const unit = 10 ** Math.max(1, Math.floor(Math.log10(max)));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * unit >= max) ?? 10);
}

function Bar({ hours, scale }: { hours: Hour[]; scale: number }): ReactNode {
  const since = hours[0]?.at ?? "";
  const until = new Date(Date.parse(since) + hours.length * 3_600_000).toISOString();
  const counts = OUTCOMES.map((outcome) => [outcome, sum(hours, outcome)] as const).filter(
    ([, calls]) => calls > 0,
  );
  const title = [
    formatWithOffset(since),
    ...counts.map(([outcome, calls]) => `${formatNumber(calls)} ${outcome}`),
  ].join("\n");
  // The bars are not tab stops. Keyboard users reach the same list through the totals above, and can filter
  // it by time.
  return (
    <Link href={withQuery("/calls", { since, until })} title={title} tabIndex={-1}>
      {counts.map(([outcome, calls]) => (
        <span key={outcome} className={outcome} style={{ height: `${(100 * calls) / scale}%` }} />
      ))}
    </Link>
  );
}

function Chart({ hours }: { hours: Hour[] }): ReactNode {
  const { perBar } = PERIODS.find((period) => period.hours === hours.length) ?? DAY;
  const bars = Array.from({ length: hours.length / perBar }, (_, index) =>
    hours.slice(index * perBar, (index + 1) * perBar),
  );
  const scale = axisMaximum(Math.max(...bars.map(total)));
  const format = new Intl.DateTimeFormat(
    "en",
    perBar === 1 ? { timeStyle: "short", hourCycle: "h23" } : { month: "short", day: "numeric" },
  );
  const ticks = hours.filter((_, index) => index % (hours.length / 4) === 0);
  return (
    <>
      <ul className="totals">
        {OUTCOMES.map((outcome) => (
          <li key={outcome}>
            <Link href={withQuery("/calls", { outcome, since: hours[0]?.at })}>
              <strong>{formatNumber(sum(hours, outcome))}</strong>{" "}
              <small className={outcome}>{outcome}</small>
            </Link>
          </li>
        ))}
      </ul>
      <div
        className="chart"
        role="img"
        aria-label={`${formatNumber(total(hours))} calls in ${hours.length} hours`}
      >
        <div className="scale">
          {[scale, scale / 2, 0].map((mark) => (
            <small key={mark}>{formatNumber(mark)}</small>
          ))}
        </div>
        <div className="bars">
          {bars.map((bar) => (
            <Bar key={bar[0]?.at} hours={bar} scale={scale} />
          ))}
        </div>
        <div className="ticks">
          {ticks.map(({ at }) => (
            <small key={at}>{format.format(new Date(at))}</small>
          ))}
        </div>
      </div>
    </>
  );
}

export function ActivityCard(): ReactNode {
  const [query, setQuery] = useQueryString();
  const period = PERIODS.find(({ name }) => name === query.period) ?? DAY;
  const activity = useOperation("calls_activity", { hours: period.hours }, { keepPrevious: true });
  const periods = (
    <fieldset className="segments" aria-label="Period">
      {PERIODS.map(({ name }) => (
        <button
          key={name}
          type="button"
          className="small"
          aria-pressed={name === period.name}
          onClick={() => setQuery({ period: name })}
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
  return (
    <Card title="Calls" actions={periods}>
      <QueryView query={activity}>
        {({ hours }) =>
          total(hours) === 0 ? <EmptyState title="No calls in this period." /> : <Chart hours={hours} />
        }
      </QueryView>
    </Card>
  );
}
