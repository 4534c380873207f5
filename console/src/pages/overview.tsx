import { countStates, mayBid, nearestUsage, spendOf, states, type Account } from "../account";
import { count, duration, money, plural, words } from "../format";
import { live, now } from "../live";
import {
  Badge,
  Card,
  Empty,
  Heading,
  Loading,
  Stat,
  StateBadge,
  stateTones,
  Table,
} from "../parts/basics";
import { BudgetBar } from "../parts/budget-bar";
import { SpendChart } from "../parts/spend-chart";
import type { Concern, Pulse } from "../wire";
import { NoCampaigns } from "./accounts";
import { StopEverything } from "./bidders";

function nameAt(page: string) {
  const [, section, id = ""] = page.split("/");
  return live.boards[section === "campaigns" ? "campaigns" : "groups"]?.get(id)?.name;
}

const Attention = ({ concerns }: { concerns: Concern[] }) => (
  <section class="card attention" aria-label="Needs attention">
    {concerns.map(({ key, severity, text, page, since }) => (
      <a key={key} href={page} class={severity}>
        <Badge tone={severity}>{words(severity)}</Badge>
        <span>
          {text} <span class="muted">{nameAt(page)}</span>
        </span>
        <time>for {duration((now() - since) / 1000)}</time>
      </a>
    ))}
  </section>
);

function States({ campaigns }: { campaigns: Account[] }) {
  const counts = countStates(campaigns);
  return (
    <>
      <div class="shares" aria-hidden="true">
        {states
          .filter((state) => counts[state] > 0)
          .map((state) => (
            <i key={state} class={stateTones[state]} style={{ flexGrow: counts[state] }} />
          ))}
      </div>
      <div class="states">
        {states.map((state) => (
          <a
            href={`/campaigns?state=${state}`}
            class={`${stateTones[state]} ${counts[state] ? "" : "none"}`}
          >
            <span>{words(state)}</span> <strong>{count(counts[state])}</strong>
          </a>
        ))}
      </div>
    </>
  );
}

function NearestLimits() {
  const of = (page: string, accounts?: Map<string, Account>) =>
    [...(accounts?.values() ?? [])]
      .filter(({ state, spend }) => mayBid(state) && spend && spend.daily + spend.inFlight > 0)
      .map((account) => ({ page, account, usage: nearestUsage(account) }));
  const rows = [...of("campaigns", live.boards.campaigns), ...of("ad-groups", live.boards.groups)]
    .sort((a, b) => (b.usage?.share ?? 0) - (a.usage?.share ?? 0))
    .slice(0, 6);
  return (
    <Card title="Closest to a limit">
      {rows.length === 0 ? (
        <Empty title="Nothing is spending">
          Open a <a href="/campaigns">campaign</a> to see why it is not.
        </Empty>
      ) : (
        <Table
          stacked
          rows={rows}
          columns={[
            [
              "Name",
              ({ page, account }) => (
                <a href={`/${page}/${account.id}`}>{account.name || account.id}</a>
              ),
              "lead",
            ],
            ["State", ({ account }) => <StateBadge state={account.state} />, "corner"],
            ["Budget", ({ usage }) => <BudgetBar usage={usage} />, "wide"],
            ["Per minute", ({ account }) => money(account.spend?.perMinute), "number"],
            [
              "Reached in",
              ({ page, account }) => timeLeft(account, page === "ad-groups"),
              "number",
            ],
          ]}
        />
      )}
    </Card>
  );
}

export function timeLeft(account: Account, isGroup = false) {
  if (account.state === "landing") return "now";
  if (isGroup) {
    // The controller forecasts only for campaigns.
    const { limits, spend } = account;
    const minutes = spend
      ? ((limits.daily ?? 0) - spend.daily - spend.inFlight) / spend.perMinute
      : NaN;
    return minutes > 0 && minutes < 24 * 60 ? duration(60 * minutes) : "–";
  }
  const endsAt = mayBid(account.state) && account.spend?.endsAt;
  return endsAt ? duration((endsAt - now()) / 1000) : "–";
}

export function Overview({ pulse }: { pulse: Pulse }) {
  const { bidders, feedAgeS, attention } = pulse;
  const spend = pulse.spend ? spendOf(pulse.spend) : undefined;
  const campaigns = live.boards.campaigns && [...live.boards.campaigns.values()];
  const groups = [...(live.boards.groups?.values() ?? [])];
  const byGroups = (name: "daily" | "perMinute" | "inFlight") => {
    const sum = groups.reduce((all, group) => all + (group.spend?.[name] ?? 0), 0);
    return sum > 0 ? `and ${money(sum)} by ad groups` : undefined;
  };
  return (
    <>
      <Heading title="Overview">
        {attention.length === 0 && <Badge tone="good">Nothing needs attention</Badge>}
        <StopEverything />
      </Heading>
      {attention.length > 0 && <Attention concerns={attention} />}
      <div class="card stats">
        <Stat label="Spent today" value={money(spend?.daily)}>
          {byGroups("daily") ?? (spend && `${money(spend.hourly)} this hour`)}
        </Stat>
        <Stat label="Per minute" value={money(spend?.perMinute)}>
          {byGroups("perMinute") ?? (spend && `${money(spend.perMinute * 60)} an hour`)}
        </Stat>
        <Stat label="In flight" value={money(spend?.inFlight)}>
          {byGroups("inFlight") ?? "bid, and not billed yet"}
        </Stat>
        <Stat label="Bidders" value={count(bidders.known ? bidders.count - bidders.stopped : null)}>
          {bidders.stopped ? `and ${count(bidders.stopped)} stopped` : "running"}
        </Stat>
        <Stat
          label="Spend feed"
          value={
            feedAgeS === null
              ? "–"
              : feedAgeS < 10
                ? `${feedAgeS.toFixed(1)} s`
                : duration(feedAgeS)
          }
        >
          {feedAgeS === null ? "age unknown" : "behind the wins"}
        </Stat>
      </div>
      <div class="split">
        <SpendChart period="daily" ledger={{}} />
        <Card
          title="Campaigns"
          aside={
            !!campaigns?.length && <a href="/campaigns">{plural(campaigns.length, "campaign")}</a>
          }
        >
          {!campaigns ? (
            <Loading />
          ) : campaigns.length ? (
            <States campaigns={campaigns} />
          ) : (
            <NoCampaigns />
          )}
        </Card>
      </div>
      {(!!campaigns?.length || groups.length > 0) && <NearestLimits />}
    </>
  );
}
