import { useState } from "preact/hooks";
import { json, messageOf, request } from "../api";
import { count, money, percent, words } from "../format";
import {
  Callout,
  Empty,
  Heading,
  Loading,
  Stat,
  Table,
  useLoaded,
  type Column,
} from "../parts/basics";
import { parameter, setParameters } from "../route";

type Row = Record<"spend" | "bids" | "wins" | "clicks", number> &
  Record<"cpm" | "win_rate" | "click_rate", number | null> &
  Partial<Record<(typeof labels)[number] | "name", string>>;

interface Report {
  current: boolean;
  total: Row;
  rows: Row[];
}

const rowsShownMax = 500;
const labels = ["day", "hour", "advertiser", "campaign", "creative", "exchange"] as const;
const groupings = [
  "campaign",
  "creative",
  "advertiser",
  "exchange",
  "day",
  "hour",
  "day,campaign",
  "day,exchange",
];

const figures: Column<Row>[] = [
  ["Spend", ({ spend }) => money(spend), "number"],
  ["Bids", ({ bids }) => count(bids), "number"],
  ["Wins", ({ wins }) => count(wins), "number"],
  ["Win rate", (row) => percent(row.win_rate), "number"],
  ["CPM", ({ cpm }) => money(cpm), "number"],
  ["Clicks", ({ clicks }) => count(clicks), "number"],
];

function label(row: Row, name: (typeof labels)[number]) {
  const text = row[name] ?? "";
  if (name === "hour") return text.slice(0, 16).replace("T", " ");
  if (name !== "campaign") return text || "–";
  return <a href={`/campaigns/${encodeURIComponent(text)}`}>{row.name || `#${text}`}</a>;
}

function Figures({ path }: { path: string }) {
  const { value: report, failure } = useLoaded(path, () => json<Report>(path));
  if (failure)
    return (
      <div class="card">
        <Empty title="The report cannot be made">{failure}</Empty>
      </div>
    );
  if (!report)
    return (
      <div class="card">
        <Loading />
      </div>
    );
  const { current, total, rows } = report;
  const [first] = rows;
  if (!first)
    return (
      <div class="card">
        <Empty title="Nothing was counted on these days">Choose an earlier first day.</Empty>
      </div>
    );
  const named = labels
    .filter((name) => name in first)
    .map((name): Column<Row> => [words(name), (row) => label(row, name), "label"]);
  return (
    <>
      {!current && (
        <Callout tone="warning">
          budget-controller did not answer, so the latest spend may be missing.
        </Callout>
      )}
      <div class="card stats">
        <Stat label="Spend" value={money(total.spend)}>
          in all regions
        </Stat>
        <Stat label="Wins" value={count(total.wins)}>
          of {count(total.bids)} bids
        </Stat>
        <Stat label="CPM" value={money(total.cpm)}>
          for 1,000 wins
        </Stat>
        <Stat label="Clicks" value={count(total.clicks)}>
          {percent(total.click_rate)} of wins
        </Stat>
      </div>
      <div class="card">
        <Table rows={rows.slice(0, rowsShownMax)} columns={[...named, ...figures]} />
        {rows.length > rowsShownMax && (
          <p class="footnote">
            These are the first of {count(rows.length)} rows. The CSV has them all.
          </p>
        )}
      </div>
    </>
  );
}

async function download(path: string, name: string) {
  const href = URL.createObjectURL(await (await request(`${path}&format=csv`)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Reports() {
  const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const query = {
    by: parameter("by", "campaign"),
    from: parameter("from", day(6)),
    to: parameter("to", day(0)),
    zone: parameter("zone", "UTC"),
  };
  const path = `/report?${new URLSearchParams(query).toString()}`;
  const [failure, setFailure] = useState("");
  const save = () =>
    download(path, `crosstalk-${query.from}-${query.to}.csv`).then(
      () => setFailure(""),
      (fault: unknown) => setFailure(messageOf(fault)),
    );
  const onChange = ({ target }: Event) => {
    const { name, value } = target as HTMLInputElement;
    if (value) setParameters({ [name]: value.trim() });
  };
  return (
    <>
      <Heading title="Reports">
        <button class="primary" onClick={() => void save()}>
          Download CSV
        </button>
      </Heading>
      <div class="toolbar fields" onChange={onChange}>
        <label class="field">
          By
          <select name="by" value={query.by}>
            {groupings.map((each) => (
              <option value={each}>{words(each.replace(",", " and "))}</option>
            ))}
          </select>
        </label>
        <label class="field">
          From
          <input name="from" type="date" defaultValue={query.from} />
        </label>
        <label class="field">
          To
          <input name="to" type="date" defaultValue={query.to} />
        </label>
        <label class="field">
          Time zone
          <input name="zone" defaultValue={query.zone} autocapitalize="off" />
        </label>
      </div>
      {failure && <Callout tone="critical">{failure}</Callout>}
      <Figures path={path} />
    </>
  );
}
