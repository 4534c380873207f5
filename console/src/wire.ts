// What the manager sends over the socket. services/crosstalk-manager/web/ writes it.

export type State = "running" | "paced" | "landing" | "paused" | "spent" | "stopped" | "parked";
export type Period = "total" | "daily" | "hourly";
export type Limits = Record<Period, number | null>;
export type BoardName = "campaigns" | "groups";

type Maybe = number | null;
export type Figures = [
  total: number,
  daily: number,
  hourly: number,
  inFlight: number,
  planned: Maybe,
  perMinute: number,
  margin: number,
  missing: number,
  endsAt: Maybe,
];
export type Point = [
  second: number,
  total: number,
  daily: number,
  hourly: number,
  inFlight: number,
  planned: Maybe,
];

export interface Rows {
  described: [
    id: string,
    name: string,
    state: State,
    reason: string,
    pacing: string,
    total: Maybe,
    daily: Maybe,
    hourly: Maybe,
  ][];
  measured: [id: string, figures: Figures][];
  removed: string[];
}

export interface Concern {
  key: string;
  severity: "critical" | "warning";
  text: string;
  page: string;
  since: number;
}

export interface Pulse {
  time: number;
  region: string;
  observes: boolean;
  spend: Figures | null;
  feedAgeS: Maybe;
  groupsFailure: string;
  bidders: { count: number; stopped: number; allStopped: boolean; known: boolean };
  attention: Concern[];
}

export interface Detail {
  topic: string;
  time: number;
}

export interface Moment {
  time: number;
  state: State | "changed";
  text: string;
}

export interface Creative {
  id: string;
  adtype: string;
  state: State;
  reason: string;
  price: number;
  hasDeals: boolean;
  limits: Limits;
  figures?: Figures;
}

export interface GroupDetail extends Detail {
  timeline: Moment[];
}

export interface CampaignDetail extends GroupDetail {
  weights: string;
  paced: Period | null;
  bidders: { holding: number; unconfirmed: number; failed: number };
  creativeCount: number;
  creatives: Creative[];
  noBids: { creative: string; exchange: string; reason: string; count: number; time: number }[];
}

export interface Bidder {
  name: string;
  running: boolean | null;
  ordered: "stop" | "run";
  drifts: boolean;
  silentMs: number;
  campaigns: number;
  rates: { requests: number; bids: number; wins: number } | null;
  differences: { action: string; count: number; examples: string[] }[];
}

export interface BiddersDetail extends Detail {
  list: Bidder[];
}

export interface Daemon {
  name: string;
  address: string;
  expected: boolean;
  failure: string;
  problems: string[];
  series: Record<string, number>;
  routes: {
    "/uploads"?: {
      folder: string;
      counted: number;
      set_aside: number;
      waiting: number;
      failure: string;
    };
    "/windows/counts"?: {
      partitions: { open: { start: string; sums: { key: string; sum: number }[] }[] }[];
    };
    "/outputs"?: {
      name: string;
      records: number;
      dropped: Record<string, number>;
      problems: string[];
    }[];
  };
}

export interface Listing<Item> {
  count: number;
  items: Item[];
  failure: string;
}

export interface PipelineDetail extends Detail {
  problems: string[];
  daemons: Daemon[];
  deadLetters: Listing<{ time: number; place: string; reason: string; record: string }> | null;
  counts: Listing<{ time: number; userAgent: string; kind: string; count: number }> | null;
}

export interface Frame extends Partial<Record<BoardName, Rows>> {
  pulse?: Pulse;
  complete?: BoardName;
  detail?: Detail;
  history?: { topic: string; points: Point[] };
}
