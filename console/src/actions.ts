// What an operator can do. Each goes through the public API.
import { periods, type Account } from "./account";
import { command, request, type Reply } from "./api";
import { money, plural, price, readAmount, words } from "./format";
import { live } from "./live";
import type { Action, Field, Outcome, Values } from "./parts/dialog";
import type { CampaignDetail, Creative, Limits, Period } from "./wire";

const optionalAmount = (typed: string) => (typed ? readAmount(typed) : "");
const said = (text: string) => () => ({ text });

function confirmed(campaign: string, done: string, reply: Reply): Outcome {
  let settled: string | undefined;
  return () => {
    const detail = live.detail as CampaignDetail | undefined;
    if (settled) return { text: settled };
    if (detail?.topic !== `/campaigns/${campaign}`) return { text: done };
    const bidders = live.pulse?.bidders.count ?? 0;
    const left = detail.time > reply.timestamp ? detail.bidders.unconfirmed : bidders;
    if (left > 0)
      return { text: `${done} Waiting for ${plural(left, "bidder")}…`, isPending: true };
    settled = `${done} ${bidders ? `Confirmed by ${plural(bidders, "bidder")}.` : "No bidder is connected."}`;
    return { text: settled };
  };
}

async function change(
  type: string,
  members: { campaign: string } & Record<string, string | null>,
  done: string,
) {
  const reply = await command(type, members);
  // The message of Update# only repeats the state, in RTB4FREE's words.
  const remark = (type === "Update#" ? undefined : reply.message) ?? reply.effect;
  return confirmed(
    members.campaign,
    remark ? `${done} ${remark.replace(/\.?$/, ".")}` : done,
    reply,
  );
}

function doubtLimit(name: string, before: number | null, typed: string, spent = 0) {
  const after = Number(typed);
  if (!typed) return before === null ? undefined : `This removes the ${name} limit.`;
  if (after === before) return undefined;
  if (after <= spent)
    return `${money(spent)} is spent already, so a ${name} budget of ${price(after)} stops it at once.`;
  if (before !== null && after > 2 * before) {
    return `This more than doubles the ${name} budget, from ${price(before)} to ${price(after)}.`;
  }
  return undefined;
}

const doubtPrice = (before: number, typed = "") =>
  Number(typed) > 2 * before
    ? `This more than doubles the price, from ${price(before)} to ${price(Number(typed))}.`
    : undefined;

type Spent = Record<Period, number> | undefined;

export function editBudget(
  subject: { campaign: string; creative?: string; adtype?: string },
  limits: Limits,
  spent: Spent,
): Action {
  const before = (period: Period) => limits[period]?.toString() ?? "";
  const isRequired = (period: Period) => period === "total" && !subject.creative;
  // The API takes a creative's 0 for no limit.
  const meant = (typed = "") => (subject.creative && Number(typed) === 0 ? "" : typed);
  // Only these are sent, so that somebody else's change to another is not undone.
  const changed = (values: Values) => periods.filter((each) => values[each] !== before(each));
  return {
    title: subject.creative ? `Budget of creative ${subject.creative}` : "Budget",
    verb: "Save",
    fields: periods.map((period) => ({
      name: period,
      label: words(period),
      value: before(period),
      hint: `${money(spent?.[period])} spent.${isRequired(period) ? "" : " Empty is no limit."}`,
      read: isRequired(period) ? readAmount : optionalAmount,
    })),
    warn: (values) =>
      changed(values)
        .flatMap((each) => doubtLimit(each, limits[each], meant(values[each]), spent?.[each]) ?? [])
        .join(" "),
    run: async (values) => {
      const changes = changed(values).map((each) => [each, values[each] || null] as const);
      if (changes.length === 0) return said("Nothing has changed.");
      return change("SetBudget#", { ...subject, ...Object.fromEntries(changes) }, "Budget saved.");
    },
  };
}

export const editPrice = (campaign: string, { id, adtype, ...creative }: Creative): Action => ({
  title: `Price of creative ${id}`,
  text: creative.hasDeals ? "Its deals keep their own prices." : undefined,
  verb: "Save",
  fields: [
    {
      name: "price",
      label: "Bid for 1,000 impressions (CPM)",
      value: String(creative.price),
      read: readAmount,
    },
  ],
  warn: (values) => doubtPrice(creative.price, values.price),
  run: (values) =>
    change("SetPrice#", { campaign, creative: id, adtype, ...values }, "Price saved."),
});

export const editPacing = ({ id, pacing }: Account): Action => ({
  title: "Pacing",
  text: "It spreads the daily budget, or else the total over the campaign's dates.",
  verb: "Save",
  fields: [
    {
      name: "pacing",
      label: "Pacing",
      value: pacing,
      options: [
        ["fast", "Fast", "Spends as quickly as it can win."],
        ["even", "Even", "Spends the same in each hour."],
        ["traffic", "By traffic", "Spends more in the hours with more traffic."],
      ],
    },
  ],
  warn: (values) =>
    values.pacing === "fast" && pacing !== "fast"
      ? "The rest of the budget may be spent within minutes."
      : undefined,
  run: (values) => change("SetPacing#", { campaign: id, ...values }, "Pacing saved."),
});

export function editWeights(campaign: string, { creatives, weights }: CampaignDetail): Action {
  const present = weightsIn(weights);
  const read = (typed: string) => {
    if (!/^\d*\s*%?$/.test(typed)) throw new Error("Type a whole number, such as 70.");
    return typed.replace(/\D/g, "");
  };
  const ids = new Set([...creatives.map(({ id }) => id), ...present.keys()]);
  return {
    title: "Weights",
    text: "Bidders rotate the creatives in these proportions. Leave all empty for no rotation.",
    verb: "Save",
    fields: [...ids].map((id): Field => ({
      name: id,
      label: `Creative ${id}`,
      value: present.get(id) ?? "",
      read,
    })),
    run: (values) => {
      const given = Object.entries(values).filter(([, weight]) => weight);
      const text = given.map((pair) => pair.join("=")).join();
      return change("SetWeights#", { campaign, weights: text }, "Weights saved.");
    },
  };
}

export const weightsIn = (text: string) =>
  new Map(text ? text.split(",").map((pair) => pair.split("=") as [string, string]) : []);

export const stopCampaign = ({ id, name }: Account): Action => ({
  title: "Stop this campaign?",
  text: `“${name}” comes off all bidders, and stays off until it is started again.`,
  verb: "Stop",
  isDrastic: true,
  run: () => change("Delete#", { campaign: id }, "Stopped."),
});

export const startCampaign = ({ id, name }: Account): Action => ({
  title: "Start this campaign?",
  text: `“${name}” bids again as soon as its budget and dates allow.`,
  verb: "Start",
  run: () => change("Update#", { campaign: id }, "Started."),
});

export const releaseMissing = ({ id, spend }: Account): Action => ({
  title: `Release ${money(spend?.missing)}?`,
  text: "The campaign will spend it again. Release it only if the exchange has not billed it.",
  verb: "Release",
  isDrastic: true,
  run: () => change("ReleaseMissing#", { campaign: id }, "Released."),
});

/** Without a name, all bidders. */
export function steerBidders(verb: "Stop" | "Start", bidder?: string): Action {
  const isStop = verb === "Stop";
  const who = bidder ?? "Every bidder of this region";
  return {
    title: `${verb} ${bidder ?? "everything"}?`,
    text: isStop
      ? `${who} stops bidding, and stays stopped through restarts. Ad groups are not affected.`
      : `${who} bids again, for each campaign that may spend.`,
    verb: bidder ? verb : `${verb} everything`,
    isDrastic: isStop,
    run: async () => {
      const { refreshList = [], message = "" } = await command(`${verb}Bidder#`, {
        bidder: bidder ?? "*",
      });
      const confirmation = refreshList.length
        ? `Confirmed by ${plural(refreshList.length, "bidder")}.`
        : "No bidder is connected.";
      return said(`${isStop ? "Stopped" : "Started"}. ${confirmation} ${message}`);
    },
  };
}

export interface GroupTerms {
  dailyBudget: number;
  itemPrice: number;
}

export const editGroup = ({ id, spend }: Account, terms: GroupTerms): Action => ({
  title: "Budget and price",
  verb: "Save",
  fields: [
    {
      name: "dailyBudget",
      label: "Daily budget",
      value: String(terms.dailyBudget),
      hint: `${money(spend?.daily)} spent. 0 stops it.`,
      read: readAmount,
    },
    {
      name: "itemPrice",
      label: "Price of one impression",
      value: String(terms.itemPrice),
      read: readAmount,
    },
  ],
  warn: ({ dailyBudget = "", itemPrice }) =>
    doubtLimit("daily", terms.dailyBudget, dailyBudget, spend?.daily) ??
    doubtPrice(terms.itemPrice, itemPrice),
  run: async (values) => {
    await request(`/budget/${id}`, "PUT", JSON.stringify(values));
    return said("Saved. The gates follow within seconds.");
  },
});
