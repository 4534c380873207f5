import { usageOf, type Account } from "../account";
import { editGroup, type GroupTerms } from "../actions";
import { json } from "../api";
import { money, percent, price } from "../format";
import { live } from "../live";
import { Callout, Heading, Stat, StateBadge, stateTones, useLoaded } from "../parts/basics";
import { Ask } from "../parts/dialog";
import { SpendChart } from "../parts/spend-chart";
import { Timeline } from "../parts/timeline";
import type { GroupDetail } from "../wire";

export function Group({ group }: { group: Account }) {
  const { id, name, state, reason, limits, spend } = group;
  const gateFault = live.pulse?.attention.find(({ key }) => key === "daemon inventory")?.text;
  const timeline = (live.detail as GroupDetail | undefined)?.timeline;
  const { value: terms, failure } = useLoaded(`${id} ${timeline?.at(-1)?.time ?? ""}`, () =>
    json<GroupTerms & { expectedRate: number }>(`/budget/${id}`),
  );
  return (
    <>
      <Heading
        title={name}
        above={
          <>
            <a href="/ad-groups">Ad groups</a> / #{id}
          </>
        }
      >
        {terms && <Ask action={() => editGroup(group, terms)}>Budget and price</Ask>}
      </Heading>
      <section
        class={`callout why ${gateFault ? "warning" : stateTones[state]}`}
        aria-label="State"
      >
        <StateBadge state={state} />
        <p>
          {reason || "Its budget has room."} <strong>{gateFault}</strong>
        </p>
      </section>
      {failure && <Callout tone="critical">{failure}</Callout>}
      <div class="card stats">
        <Stat label="Spent today" value={money(spend?.daily)}>
          of {money(limits.daily)}
        </Stat>
        <Stat label="Per minute" value={money(spend?.perMinute)}>
          {percent(usageOf(group, "daily")?.share)} is spent or reserved
        </Stat>
        <Stat label="In flight" value={money(spend?.inFlight)}>
          reserved, and not charged yet
        </Stat>
        <Stat label="An impression" value={price(terms?.itemPrice)}>
          expected of {percent(terms?.expectedRate)} of insertions
        </Stat>
      </div>
      <div class="split">
        <SpendChart period="daily" limit={limits.daily} />
        <Timeline moments={timeline} />
      </div>
    </>
  );
}
