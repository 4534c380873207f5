import { useState } from "preact/hooks";
import { periodNames } from "../account";
import { json } from "../api";
import { money } from "../format";
import { live, now } from "../live";
import type { Period } from "../wire";
import { Card, Choice, Empty, Loading, useLoaded } from "./basics";
import { Chart, type Line } from "./chart";

const ranges = { "5 min": 300, "1 h": 3600, "24 h": 86400, "7 days": 7 * 86400 };
type Range = keyof typeof ranges;
const columns = { total: 1, daily: 2, hourly: 3 } as const;

interface Props {
  period: Period;
  limit?: number | null;
  isPlanned?: boolean;
  /** The report's filter, for history from the ledger. Without one, only the manager's is shown. */
  ledger?: Record<string, string>;
}

function Recent({ period, limit, isPlanned, seconds }: Props & { seconds: number }) {
  const to = now() / 1000;
  const first = live.history.findIndex(([second]) => second >= to - seconds);
  const points = live.history.slice(Math.max(0, first - 1));
  if (!points[0]) {
    return (
      <Empty title="No figures yet">
        They come from budget-controller. If this lasts, see the <a href="/pipeline">pipeline</a>.
      </Empty>
    );
  }
  const actual = points.map((point) => point[columns[period]]);
  const committed = points.map((point) => point[columns[period]] + point[4]);
  const lines: Line[] = [{ label: "Actual", look: "actual", values: actual }];
  if (points.some((point) => point[4] > 0))
    lines.push({ label: "With in flight", look: "in-flight", values: committed });
  const planned = points.map((point) => point[5]);
  if (isPlanned) lines.push({ label: "Planned", look: "planned", values: planned });
  // A distant budget would press everything else flat.
  const isNear = limit != null && Math.max(...committed) >= limit / 8;
  if (isNear) lines.push({ label: "Budget", look: "limit", values: points.map(() => limit) });
  const from = Math.max(to - seconds, Math.min(points[0][0], to - 30));
  return (
    <>
      <Chart times={points.map(([second]) => second)} lines={lines} from={from} to={to} />
      {limit != null && !isNear && (
        <p class="footnote">The budget of {money(limit)} lies far above the chart.</p>
      )}
    </>
  );
}

function Hourly({ filter }: { filter: Record<string, string> }) {
  const to = Math.floor(now() / 3_600_000) * 3600;
  const from = to - ranges["7 days"];
  const day = new Date(from * 1000).toISOString().slice(0, 10);
  const path = `/report?${new URLSearchParams({ by: "hour", from: day, ...filter }).toString()}`;
  const { value, failure } = useLoaded(path, () =>
    json<{ rows: { hour: string; spend: number }[] }>(path),
  );
  if (failure) return <Empty title="The ledger cannot be read">{failure}</Empty>;
  if (!value) return <Loading />;
  const byHour = new Map(value.rows.map(({ hour, spend }) => [Date.parse(hour) / 1000, spend]));
  const times = Array.from({ length: (to - from) / 3600 + 1 }, (_, at) => from + at * 3600);
  const values = times.map((time) => byHour.get(time) ?? 0);
  const lines: Line[] = [{ label: "Spend in the hour", look: "bars", values }];
  return <Chart times={times} lines={lines} from={from} to={to + 3600} />;
}

export function SpendChart(props: Props) {
  const [range, setRange] = useState<Range>("5 min");
  const offered = (Object.keys(ranges) as Range[]).slice(0, props.ledger ? undefined : -1);
  const ledger = range === "7 days" && props.ledger;
  return (
    <Card
      title={`Spend ${ledger ? "by hour" : periodNames[props.period]}`}
      aside={
        <Choice
          label="Time shown"
          value={range}
          options={offered.map((each) => [each, each])}
          onChange={setRange}
        />
      }
    >
      {ledger ? <Hourly filter={ledger} /> : <Recent {...props} seconds={ranges[range]} />}
    </Card>
  );
}
