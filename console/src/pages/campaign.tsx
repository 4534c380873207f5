import { useState } from "preact/hooks";
import { mayBid, nearestUsage, periods, spendOf, usageOf, type Account } from "../account";
import * as actions from "../actions";
import { json } from "../api";
import { clock, count, money, plural, price, words } from "../format";
import { live } from "../live";
import {
  Callout,
  Card,
  Empty,
  Heading,
  Loading,
  Stat,
  StateBadge,
  stateTones,
  Table,
  useLoaded,
} from "../parts/basics";
import { BudgetBar } from "../parts/budget-bar";
import { Ask } from "../parts/dialog";
import { SpendChart } from "../parts/spend-chart";
import { Timeline } from "../parts/timeline";
import type { CampaignDetail, Creative, Period, Pulse } from "../wire";
import { timeLeft } from "./overview";

interface Props {
  campaign: Account;
  detail: CampaignDetail;
}

/** Why one that may bid is not spending, if it is not. */
function hindrance({ campaign, detail }: Props, { bidders }: Pulse): string | undefined {
  if (!mayBid(campaign.state) || !bidders.known) return undefined;
  if (bidders.count === 0) return "No bidder is connected.";
  if (bidders.stopped === bidders.count) return "Every bidder is stopped.";
  if (detail.bidders.failed > 0) {
    return `${plural(detail.bidders.failed, "bidder")} failed to load it. The bidders' logs say why.`;
  }
  if (detail.bidders.holding === 0) return "No bidder has loaded it yet.";
  if (campaign.state !== "running" || campaign.spend?.perMinute !== 0) return undefined;
  const [commonest] = detail.noBids;
  return commonest
    ? `It has won nothing lately. The bidders' commonest reason: ${commonest.reason}`
    : "It has won nothing lately. Its price may be too low, or its target too narrow.";
}

function Why({
  campaign,
  detail,
  pulse,
}: Omit<Props, "detail"> & { detail?: CampaignDetail; pulse: Pulse }) {
  const but = detail && hindrance({ campaign, detail }, pulse);
  return (
    <section
      class={`callout why ${but ? "warning" : stateTones[campaign.state]}`}
      aria-label="State"
    >
      <StateBadge state={campaign.state} />
      <p>
        {campaign.reason || "It may bid."} {but && <strong>{but}</strong>}
      </p>
      {detail && pulse.bidders.count > 0 && (
        <a href="/bidders">
          On {count(detail.bidders.holding)} of {plural(pulse.bidders.count, "bidder")}
        </a>
      )}
    </section>
  );
}

function Creatives({ campaign, detail }: Props) {
  const weights = actions.weightsIn(detail.weights);
  const spend = ({ figures }: Creative) => figures && spendOf(figures);
  const subject = ({ id, adtype }: Creative) => ({ campaign: campaign.id, creative: id, adtype });
  const bar = (each: Creative) => {
    const usage = nearestUsage({ limits: each.limits, spend: spend(each) });
    return usage ? (
      <BudgetBar usage={usage} />
    ) : (
      <>
        {money(spend(each)?.total)} <span class="muted">in all, with no limit of its own</span>
      </>
    );
  };
  const editWeights = <Ask action={() => actions.editWeights(campaign.id, detail)}>Weights</Ask>;
  return (
    <Card title="Creatives" aside={detail.creatives.length > 1 && editWeights}>
      {detail.creatives.length === 0 ? (
        <Empty title="No creatives">Add a banner or a video in the campaign manager.</Empty>
      ) : (
        <Table
          stacked
          rows={detail.creatives}
          columns={[
            [
              "Creative",
              (each) => (
                <>
                  {words(each.adtype)} {each.id}
                  {each.reason && <small>{each.reason}</small>}
                </>
              ),
              "lead",
            ],
            [
              "State",
              ({ state }) => <StateBadge state={mayBid(state) ? campaign.state : state} />,
              "corner",
            ],
            ["Spend", bar, "wide"],
            ["CPM", (each) => price(each.price) + (each.hasDeals ? ", and deals" : ""), "number"],
            ["Weight", ({ id }) => weights.get(id) ?? "–", "number"],
            [
              "",
              (each) => (
                <div class="actions">
                  <Ask class="small" action={() => actions.editPrice(campaign.id, each)}>
                    Price
                  </Ask>
                  <Ask
                    class="small"
                    action={() => actions.editBudget(subject(each), each.limits, spend(each))}
                  >
                    Limits
                  </Ask>
                </div>
              ),
              "buttons",
            ],
          ]}
        />
      )}
      {detail.creativeCount > detail.creatives.length && (
        <p class="footnote">These are the first of {count(detail.creativeCount)}.</p>
      )}
    </Card>
  );
}

const NoBids = ({ noBids }: CampaignDetail) => (
  <Card title="Why bidders passed">
    {noBids.length === 0 ? (
      <Empty title="No reasons in the last 15 minutes">
        Bidders report them only if their <code>reasons</code> channel is set to a Kafka topic.
      </Empty>
    ) : (
      <Table
        stacked
        rows={noBids}
        columns={[
          ["Reason", ({ reason }) => reason, "lead whole"],
          ["Creative", ({ creative }) => (creative === "Global" ? "All" : creative)],
          ["Exchange", ({ exchange }) => exchange],
          ["Times", (each) => count(each.count), "number"],
          ["Last", ({ time }) => clock(time), "number"],
        ]}
      />
    )}
  </Card>
);

function Held({ campaign, detail }: Props) {
  const path = `/console/held?campaign=${campaign.id}`;
  const version = `${path} ${detail.timeline.at(-1)?.time ?? ""}`;
  const { value, failure } = useLoaded(version, () => json<object | null>(path));
  if (failure) return <Empty title="It cannot be read">{failure}</Empty>;
  if (value === null) return <Empty title="Bidders do not hold it">{campaign.reason}</Empty>;
  return value ? <pre tabIndex={0}>{JSON.stringify(value, null, 2)}</pre> : <Loading />;
}

export function Campaign({ campaign, pulse }: { campaign: Account; pulse: Pulse }) {
  const { id, name, state, limits, spend } = campaign;
  const detail = live.detail as CampaignDetail | undefined;
  const [chosen, choose] = useState<Period>();
  const [showsJson, setShowsJson] = useState(false);
  const paced = detail?.paced;
  const period = chosen ?? paced ?? nearestUsage(campaign)?.period ?? "total";
  return (
    <>
      <Heading
        title={name || "Unnamed"}
        above={
          <>
            <a href="/campaigns">Campaigns</a> / #{id}
          </>
        }
      >
        <Ask action={() => actions.editBudget({ campaign: id }, limits, spend)}>Budget</Ask>
        <Ask action={() => actions.editPacing(campaign)}>Pacing</Ask>
        {state === "stopped" ? (
          <Ask class="primary" action={() => actions.startCampaign(campaign)}>
            Start
          </Ask>
        ) : (
          <Ask class="danger" action={() => actions.stopCampaign(campaign)}>
            Stop
          </Ask>
        )}
      </Heading>
      <Why campaign={campaign} detail={detail} pulse={pulse} />
      {!!spend?.missing && (
        <Callout tone="warning">
          <p>
            Win notices seem to be lost, so an estimated {money(spend.missing)} counts as spent.
          </p>
          <Ask class="small" action={() => actions.releaseMissing(campaign)}>
            Release
          </Ask>
        </Callout>
      )}
      <div class="card stats">
        <Stat label="Spent today" value={money(spend?.daily)}>
          {money(spend?.total)} in all
        </Stat>
        <Stat label="Per minute" value={money(spend?.perMinute)}>
          {paced ? `${campaign.pacing} pacing` : "not paced"}
        </Stat>
        <Stat label="In flight" value={money(spend?.inFlight)}>
          and {money(spend?.margin)} held back
        </Stat>
        <Stat label="Limit reached in" value={timeLeft(campaign)}>
          at this rate
        </Stat>
      </div>
      <div class="split">
        <SpendChart
          period={period}
          limit={limits[period]}
          isPlanned={period === paced}
          ledger={{ campaign: id }}
        />
        <Card title="Budgets">
          <div class="limits">
            {periods.map((each) => (
              <button
                aria-pressed={each === period}
                title="Show it in the chart"
                onClick={() => choose(each)}
              >
                <strong>{words(each)}</strong>
                {limits[each] === null ? (
                  <span>
                    {money(spend?.[each])} <span class="muted">with no limit</span>
                  </span>
                ) : (
                  <BudgetBar usage={usageOf(campaign, each)} />
                )}
              </button>
            ))}
          </div>
        </Card>
      </div>
      {detail && <Creatives campaign={campaign} detail={detail} />}
      <div class="split">
        <div class="stack">
          {detail && <NoBids {...detail} />}
          <details class="card" onToggle={(event) => setShowsJson(event.currentTarget.open)}>
            <summary>The JSON that bidders hold</summary>
            {showsJson && detail && <Held campaign={campaign} detail={detail} />}
          </details>
        </div>
        <Timeline moments={detail?.timeline} />
      </div>
    </>
  );
}
