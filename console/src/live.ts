// What the manager has pushed, and the socket that brings it.
import { spendOf, type Account } from "./account";
import { Refusal, request, token } from "./api";
import type { BoardName, Detail, Frame, Point, Pulse, Rows } from "./wire";

const staleAfterMs = 4000;
const deadAfterMs = 12_000;
const pointsMax = 4000;

type Accounts = Map<string, Account>;

export const live = {
  access: "unknown" as "unknown" | "granted" | "needs-password" | "refused",
  pulse: undefined as Pulse | undefined,
  /** Each is undefined until all of its rows have come. */
  boards: {} as Partial<Record<BoardName, Accounts>>,
  /** These two are of the page that is shown. */
  detail: undefined as Detail | undefined,
  history: [] as Point[],
  /** For how long the figures have been stale, or undefined while they are not. */
  staleS: undefined as number | undefined,
  onChange: (): void => undefined,
};

let socket: WebSocket | undefined;
let incoming: Record<BoardName, Accounts> = { campaigns: new Map(), groups: new Map() };
let topic = "";
let pulseAt = performance.now();
let heardAt = 0;
let retryMs = 250;

export function follow(path: string) {
  if (path === topic) return;
  topic = path;
  live.detail = undefined;
  live.history = [];
  if (socket?.readyState === WebSocket.OPEN) socket.send(topic.slice(0, 200));
}

function apply(accounts: Accounts, { described, measured, removed }: Rows) {
  for (const [id, name, state, reason, pacing, total, daily, hourly] of described) {
    const spend = accounts.get(id)?.spend;
    accounts.set(id, { id, name, state, reason, pacing, limits: { total, daily, hourly }, spend });
  }
  for (const [id, figures] of measured) {
    const account = accounts.get(id);
    if (account) account.spend = spendOf(figures);
  }
  for (const id of removed) accounts.delete(id);
}

function extendHistory(pulse: Pulse) {
  const [, page, id = ""] = topic.split("/");
  const board = live.boards[page === "campaigns" ? "campaigns" : "groups"];
  const spend = pulse.spend && (topic === "/" ? spendOf(pulse.spend) : board?.get(id)?.spend);
  const second = pulse.time / 1000;
  if (!spend || second <= (live.history.at(-1)?.[0] ?? 0)) return;
  const kept =
    live.history.length < pointsMax
      ? live.history
      : live.history.filter((_, at) => at % 2 === 0 || at > pointsMax / 2);
  const { total, daily, hourly, inFlight, planned } = spend;
  live.history = [...kept, [second, total, daily, hourly, inFlight, planned]];
}

function receive(frame: Frame) {
  heardAt = performance.now();
  // Rows are drawn with the pulse that follows them.
  if (frame.campaigns) return apply(incoming.campaigns, frame.campaigns);
  if (frame.groups) return apply(incoming.groups, frame.groups);
  if (frame.complete) live.boards[frame.complete] = incoming[frame.complete];
  if (frame.detail?.topic === topic) live.detail = frame.detail;
  if (frame.history?.topic === topic) live.history = frame.history.points;
  if (frame.pulse) {
    live.pulse = frame.pulse;
    live.staleS = undefined;
    pulseAt = heardAt;
    retryMs = 250;
    extendHistory(frame.pulse);
  }
  live.onChange();
}

function retry() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
    socket = undefined;
  }
  live.staleS = (performance.now() - pulseAt) / 1000;
  live.onChange();
  // The jitter keeps the consoles of a restarted manager from all coming back at once.
  setTimeout(() => void connect(), retryMs * (1 + Math.random()));
  retryMs = Math.min(2 * retryMs, 2000);
}

export async function connect() {
  try {
    await request("/console/access");
    live.access = "granted";
  } catch (fault) {
    const status = fault instanceof Refusal ? fault.status : 0;
    if (status !== 401 && status !== 403) return retry();
    live.access = status === 401 ? "needs-password" : "refused";
    return live.onChange();
  }
  const secret = token();
  const opened = new WebSocket(`${location.origin.replace(/^http/, "ws")}/console/socket`, [
    "crosstalk",
    ...(secret ? [`bearer.${secret}`] : []),
  ]);
  socket = opened;
  heardAt = performance.now();
  incoming = { campaigns: new Map(), groups: new Map() };
  opened.onopen = () => opened.send(topic.slice(0, 200));
  opened.onmessage = (event: MessageEvent<string>) => receive(JSON.parse(event.data) as Frame);
  opened.onclose = retry;
  live.onChange();
}

// A connection can die without a word, so silence counts as its end.
setInterval(() => {
  const now = performance.now();
  if (socket && now - heardAt > deadAfterMs) return retry();
  if (live.staleS === undefined && now - pulseAt < staleAfterMs) return;
  live.staleS = (now - pulseAt) / 1000;
  live.onChange();
}, 1000);

/** The manager's time, which the browser's may differ from. */
export const now = () => live.pulse?.time ?? Date.now();
