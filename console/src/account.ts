import type { Figures, Limits, Period, State } from "./wire";

export type Spend = ReturnType<typeof spendOf>;

/** A campaign or an ad group. */
export interface Account {
  id: string;
  name: string;
  state: State;
  reason: string;
  pacing: string;
  limits: Limits;
  spend?: Spend | undefined;
}

export const states: State[] = [
  "running",
  "paced",
  "landing",
  "paused",
  "spent",
  "stopped",
  "parked",
];
export const periods: Period[] = ["total", "daily", "hourly"];
export const periodNames: Record<Period, string> = {
  total: "in all",
  daily: "today",
  hourly: "this hour",
};

export function spendOf(figures: Figures) {
  const [total, daily, hourly, inFlight, planned, perMinute, margin, missing, endsAt] = figures;
  return { total, daily, hourly, inFlight, planned, perMinute, margin, missing, endsAt };
}

export interface Usage {
  period: Period;
  limit: number;
  spent: number;
  inFlight: number;
  share: number;
}

type Budgeted = Pick<Account, "limits" | "spend">;

export function usageOf({ limits, spend }: Budgeted, period: Period): Usage | undefined {
  const limit = limits[period];
  if (limit === null || !spend) return undefined;
  const { [period]: spent, inFlight } = spend;
  return { period, limit, spent, inFlight, share: limit > 0 ? (spent + inFlight) / limit : 1 };
}

/** Of the limit with the least room left, which is the one that will stop it. */
export function nearestUsage(account: Budgeted): Usage | undefined {
  let nearest: Usage | undefined;
  for (const period of periods) {
    const usage = usageOf(account, period);
    if (usage && (!nearest || usage.limit - usage.spent < nearest.limit - nearest.spent)) {
      nearest = usage;
    }
  }
  return nearest;
}

export function countStates(accounts: Iterable<Account>): Record<State, number> {
  const counts = { running: 0, paced: 0, landing: 0, paused: 0, spent: 0, stopped: 0, parked: 0 };
  for (const { state } of accounts) ++counts[state];
  return counts;
}

export const mayBid = (state: State) => states.indexOf(state) <= states.indexOf("landing");
