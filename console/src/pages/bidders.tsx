import { steerBidders } from "../actions";
import { count, duration, plural, rate, words } from "../format";
import { live } from "../live";
import { Badge, Callout, Empty, Heading, Loading, Stat, Table } from "../parts/basics";
import { Ask } from "../parts/dialog";
import type { Bidder, BiddersDetail, Pulse } from "../wire";

export const StopEverything = () =>
  live.pulse?.bidders.allStopped ? (
    <Ask class="primary" action={() => steerBidders("Start")}>
      Start everything
    </Ask>
  ) : (
    <Ask class="danger" action={() => steerBidders("Stop")}>
      Stop everything
    </Ask>
  );

// A stock bidder reports every 15 s.
const silenceMaxMs = 20_000;

function Presence({ running, ordered, silentMs }: Bidder) {
  if (silentMs > silenceMaxMs) return <Badge tone="critical">Silent</Badge>;
  if (ordered === "stop") {
    return running === false ? (
      <Badge tone="critical">Stopped</Badge>
    ) : (
      <Badge tone="warning">Stopping</Badge>
    );
  }
  return running ? <Badge tone="good">Running</Badge> : <Badge tone="warning">Starting</Badge>;
}

function Differences({ differences, drifts }: Bidder) {
  if (differences.length === 0) return <span class="muted">Nothing</span>;
  return (
    <div class={drifts ? "fault" : ""}>
      {differences.map(({ action, count: size, examples }) => (
        <div>
          {words(action)}{" "}
          {examples.map((id) => (
            <>
              <a href={`/campaigns/${encodeURIComponent(id)}`}>#{id}</a>{" "}
            </>
          ))}
          {size > examples.length && `and ${count(size - examples.length)} more`}
        </div>
      ))}
      {drifts && <small>For over 30 s. Look at this bidder's log.</small>}
    </div>
  );
}

function Fleet({ list }: { list: Bidder[] }) {
  const sum = (name: "requests" | "bids" | "wins") =>
    list.some(({ rates }) => rates)
      ? list.reduce((all, { rates }) => all + (rates?.[name] ?? 0), 0)
      : null;
  const steer = ({ name, ordered }: Bidder) => {
    const verb = ordered === "stop" ? "Start" : "Stop";
    return (
      <div class="actions">
        <Ask class="small" action={() => steerBidders(verb, name)}>
          {verb}
        </Ask>
      </div>
    );
  };
  return (
    <>
      <div class="card stats">
        <Stat label="Running" value={count(list.filter(({ running }) => running).length)}>
          of {plural(list.length, "bidder")}
        </Stat>
        <Stat label="Requests" value={rate(sum("requests"))}>
          a second
        </Stat>
        <Stat label="Bids" value={rate(sum("bids"))}>
          a second
        </Stat>
        <Stat label="Wins" value={rate(sum("wins"))}>
          a second
        </Stat>
      </div>
      <div class="card">
        <Table
          stacked
          rows={list}
          columns={[
            [
              "Bidder",
              ({ name, silentMs }) => (
                <>
                  {name}
                  <small>Heard {duration(silentMs / 1000)} ago</small>
                </>
              ),
              "lead",
            ],
            ["State", (each) => <Presence {...each} />, "corner"],
            ["Campaigns", (each) => count(each.campaigns), "number"],
            ["Requests/s", ({ rates }) => rate(rates?.requests), "number"],
            ["Bids/s", ({ rates }) => rate(rates?.bids), "number"],
            ["Wins/s", ({ rates }) => rate(rates?.wins), "number"],
            ["Not confirmed", (each) => <Differences {...each} />, "apart"],
            ["", steer, "buttons"],
          ]}
        />
      </div>
    </>
  );
}

export function Bidders({ pulse }: { pulse: Pulse }) {
  const list = (live.detail as BiddersDetail | undefined)?.list;
  const none = pulse.bidders.known ? (
    <Empty title="No bidder is connected">
      Point a bidder's <code>PUBSUB</code> at zerospike-store. It shows here within 15 s of its
      start.
    </Empty>
  ) : (
    <Empty title="This manager does not lead the bidders">
      It is a standby or an observer, or cannot reach the store. See the{" "}
      <a href="/pipeline">pipeline</a>.
    </Empty>
  );
  return (
    <>
      <Heading title="Bidders">
        <StopEverything />
      </Heading>
      {pulse.bidders.allStopped && (
        <Callout tone="warning">
          An operator has stopped all bidding. That holds for new bidders too.
        </Callout>
      )}
      {list?.length ? <Fleet list={list} /> : <div class="card">{list ? none : <Loading />}</div>}
    </>
  );
}
