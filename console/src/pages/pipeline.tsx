import { clock, count, dated, words } from "../format";
import { live } from "../live";
import { Badge, Card, Empty, Heading, Loading, Stat, Table } from "../parts/basics";
import type { Daemon, PipelineDetail } from "../wire";

const jobs: Record<string, string> = {
  "crosstalk-manager": "Steers the bidders",
  "zerospike-store": "Relays to the bidders",
  "budget-controller": "Keeps the ledger",
  "impressions-consumer": "Counts wins and uploads",
  "spend-aggregator": "Sums bids in flight, and hourly counts",
  inventory: "Gates ad groups, and checks sellers",
  "data-logger": "Writes the event logs",
};

const letterReasons: Record<string, string> = {
  malformed: "Not a JSON object",
  no_campaign: "Names no campaign",
  no_price: "Has no usable price",
};

type Health = Pick<Daemon, "name" | "address" | "expected" | "failure" | "problems">;

function HealthBadge({ failure, expected, problems }: Health) {
  if (failure)
    return expected ? <Badge tone="critical">Away</Badge> : <Badge tone="quiet">Not found</Badge>;
  return problems.length ? (
    <Badge tone="warning">Degraded</Badge>
  ) : (
    <Badge tone="good">Healthy</Badge>
  );
}

function Remarks({ failure, problems, name }: Health) {
  if (failure)
    return <span title={failure}>No answer. Start it, or set its host in the settings.</span>;
  return problems.length ? <>{problems.join(" ")}</> : <span class="muted">{jobs[name]}</span>;
}

const Away = ({ name }: { name: string }) => (
  <Empty title={`${name} is not answering`}>This shows again by itself once it does.</Empty>
);

/** The samples of one metric, with the value of one label. */
const samples = (daemon: Daemon | undefined, metric: string, label: string) =>
  Object.entries(daemon?.series ?? {})
    .filter(([series]) => series.startsWith(`${metric}{`))
    .map(([series, value]) => ({
      of: new RegExp(`[{,]${label}="([^"]*)"`).exec(series)?.[1] ?? "",
      value,
    }));

function Lag({ controller, logger }: Record<"controller" | "logger", Daemon | undefined>) {
  const byTopic = new Map<string, number>();
  for (const { of, value } of samples(controller, "feed_lag_records", "topic")) {
    byTopic.set(of, (byTopic.get(of) ?? 0) + value);
  }
  const rows = [
    ...[...byTopic].map(([of, value]) => ({ of, value, reader: "The ledger" })),
    ...samples(logger, "logger_lag_records", "output").map((each) => ({
      ...each,
      reader: "The logger",
    })),
  ];
  return (
    <Card title="Kafka lag">
      {rows.length === 0 ? (
        <Empty title="Nothing is being read">
          Check that Kafka and impressions-consumer are up.
        </Empty>
      ) : (
        <Table
          rows={rows}
          columns={[
            ["Topic or output", ({ of }) => of, "breaks"],
            ["Read for", ({ reader }) => reader, "muted"],
            ["Records behind", ({ value }) => count(value), "number"],
          ]}
        />
      )}
      {controller?.failure && (
        <p class="footnote fault">The ledger's lag is unknown while budget-controller is away.</p>
      )}
    </Card>
  );
}

function Uploads({ consumer }: { consumer: Daemon | undefined }) {
  const uploads = consumer?.routes["/uploads"];
  const none = consumer?.failure ? (
    <Away name={consumer.name} />
  ) : (
    <Empty title="No folder is watched">
      Set <code>UPLOAD_DIR</code> to have Parquet files counted.
    </Empty>
  );
  return (
    <Card title="Uploads">
      {uploads ? (
        <>
          <div class="stats inner">
            <Stat label="Counted" value={count(uploads.counted)} />
            <Stat label="Waiting" value={count(uploads.waiting)} />
            <Stat label="Set aside" value={count(uploads.set_aside)} />
          </div>
          <p class={`footnote ${uploads.failure && "fault"}`}>
            {uploads.failure || (
              <>
                Parquet files in <code>{uploads.folder}</code>, since the consumer started.
              </>
            )}
          </p>
        </>
      ) : (
        none
      )}
    </Card>
  );
}

function DeadLetters({ deadLetters: letters }: PipelineDetail) {
  if (!letters) return <Loading />;
  if (letters.failure) return <Empty title="They cannot be read">{letters.failure}</Empty>;
  if (letters.count === 0)
    return <Empty title="No dead letter waits">Every win so far could be counted.</Empty>;
  return (
    <>
      <Table
        stacked
        rows={letters.items}
        columns={[
          ["Reason", ({ reason }) => letterReasons[reason] ?? words(reason), "lead whole"],
          ["Written", ({ time }) => clock(time)],
          ["Partition / offset", ({ place }) => place],
          ["Record", ({ record }) => <code>{record}</code>, "wide breaks"],
        ]}
      />
      <p class="footnote">
        {count(letters.count)} not booked yet. Mend and book them with{" "}
        <code>crosstalkctl dead-letters</code>.
      </p>
    </>
  );
}

function Counts({
  counts,
  aggregator,
}: Pick<PipelineDetail, "counts"> & { aggregator: Daemon | undefined }) {
  const windows =
    aggregator?.routes["/windows/counts"]?.partitions.flatMap(({ open }) => open) ?? [];
  const open = windows.flatMap(({ start, sums }) =>
    sums.map(({ key, sum }) => {
      const dash = key.lastIndexOf("-");
      return {
        time: Date.parse(start),
        userAgent: key.slice(0, dash),
        kind: key.slice(dash + 1),
        count: sum,
        isOpen: true,
      };
    }),
  );
  const rows = [...open, ...(counts?.items ?? []).map((each) => ({ ...each, isOpen: false }))]
    .sort((a, b) => b.time - a.time || b.count - a.count)
    .slice(0, 100);
  if (rows.length === 0) {
    if (counts?.failure) return <Empty title="They cannot be read">{counts.failure}</Empty>;
    return counts ? (
      <Empty title="No counts yet">Copy Parquet files into the upload folder.</Empty>
    ) : (
      <Loading />
    );
  }
  return (
    <Table
      stacked
      rows={rows}
      columns={[
        ["User agent", ({ userAgent }) => userAgent, "lead whole breaks"],
        [
          "Hour",
          ({ time, isOpen }) => (
            <>
              {dated(time)} {isOpen && <span class="muted">so far</span>}
            </>
          ),
        ],
        ["Kind", ({ kind }) => words(kind)],
        ["Count", (each) => count(each.count), "number"],
      ]}
    />
  );
}

function Outputs({ logger }: { logger: Daemon | undefined }) {
  const outputs = logger?.routes["/outputs"];
  if (!outputs?.length) return null;
  return (
    <Card title="Event logs">
      <Table
        rows={outputs}
        columns={[
          [
            "Output",
            ({ name, problems }) => (
              <>
                {name}
                {problems.map((each) => (
                  <small class="fault">{each}</small>
                ))}
              </>
            ),
          ],
          ["Records", ({ records }) => count(records), "number"],
          [
            "Dropped",
            ({ dropped }) => count(Object.values(dropped).reduce((a, b) => a + b, 0)),
            "number",
          ],
        ]}
      />
    </Card>
  );
}

function Sections({ detail }: { detail: PipelineDetail }) {
  const named = (name: string) => detail.daemons.find((each) => each.name === name);
  const manager = {
    name: "crosstalk-manager",
    address: location.host,
    expected: true,
    failure: "",
    problems: detail.problems,
  };
  return (
    <>
      <Card title="Daemons">
        <Table<Health>
          stacked
          rows={[manager, ...detail.daemons]}
          columns={[
            ["Daemon", ({ name }) => name, "lead"],
            ["Health", (each) => <HealthBadge {...each} />, "corner"],
            ["", (each) => <Remarks {...each} />, "wide"],
            ["Address", ({ address }) => address, "number muted optional"],
          ]}
        />
      </Card>
      <div class="split even">
        <Lag controller={named("budget-controller")} logger={named("data-logger")} />
        <div class="stack">
          <Uploads consumer={named("impressions-consumer")} />
          <Outputs logger={named("data-logger")} />
        </div>
      </div>
      <Card title="Dead letters">
        <DeadLetters {...detail} />
      </Card>
      <Card title="Hourly counts">
        <Counts counts={detail.counts} aggregator={named("spend-aggregator")} />
      </Card>
    </>
  );
}

export function Pipeline() {
  const detail = live.detail as PipelineDetail | undefined;
  return (
    <>
      <Heading title="Pipeline">
        <a href="/reports">Reports and CSV</a>
      </Heading>
      {detail?.daemons.length ? (
        <Sections detail={detail} />
      ) : (
        <div class="card">
          <Loading />
        </div>
      )}
    </>
  );
}
