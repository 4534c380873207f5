import { periodNames, type Usage } from "../account";
import { money, percent } from "../format";

export function BudgetBar({ usage }: { usage: Usage | undefined }) {
  if (!usage) return <span class="muted">–</span>;
  const { period, limit, spent, inFlight } = usage;
  const share = limit > 0 ? spent / limit : 1;
  const isOver = limit > 0 && spent - limit > Math.max(limit / 100, 0.01);
  const width = (part: number) => ({ width: `${Math.min(100, 100 * part)}%` });
  return (
    <div class={`budget ${isOver ? "over" : share >= 1 ? "full" : ""}`}>
      <div class="figures">
        <span>
          {money(spent)} <span class="muted">{`of ${money(limit)} ${periodNames[period]}`}</span>
        </span>
        <span class="share">{percent(share)}</span>
      </div>
      <div class="bar" aria-hidden="true">
        <i class="actual" style={width(share)} />
        <i class="in-flight" style={width(limit > 0 ? inFlight / limit : 0)} />
      </div>
    </div>
  );
}
