import type { ComponentChildren as Children } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../api";
import { words } from "../format";
import type { State } from "../wire";

export type Tone = "good" | "info" | "near" | "warning" | "critical" | "done" | "quiet";

export const stateTones: Record<State, Tone> = {
  running: "good",
  paced: "info",
  landing: "near",
  paused: "warning",
  spent: "done",
  stopped: "critical",
  parked: "quiet",
};

export const Badge = ({ tone, children }: { tone: Tone; children: Children }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export const StateBadge = ({ state }: { state: State }) => (
  <Badge tone={stateTones[state]}>{words(state)}</Badge>
);

export function Heading(props: { title: string; above?: Children; children?: Children }) {
  useEffect(() => void (document.title = `${props.title} · Crosstalk`), [props.title]);
  return (
    <header class="heading">
      <div>
        {props.above && <p class="above">{props.above}</p>}
        <h1>{props.title}</h1>
      </div>
      <div class="actions">{props.children}</div>
    </header>
  );
}

export const Card = (props: { title: string; aside?: Children; children: Children }) => (
  <section class="card" aria-label={props.title}>
    <header>
      <h2>{props.title}</h2>
      {props.aside && <div class="actions">{props.aside}</div>}
    </header>
    {props.children}
  </section>
);

export const Stat = (props: { label: string; value: string; children?: Children }) => (
  <div class="stat" role="group" aria-label={props.label}>
    <span class="label">{props.label}</span>
    <strong>{props.value}</strong>
    <span class="note">{props.children}</span>
  </div>
);

export const Empty = ({ title, children }: { title: string; children?: Children }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

export const Loading = () => <div class="empty loading">Loading…</div>;

export const Callout = ({ tone, children }: { tone: Tone; children: Children }) => (
  <div class={`callout ${tone}`}>{children}</div>
);

export function Choice<Value extends string>(props: {
  label: string;
  value: Value;
  options: [Value, Children][];
  onChange: (value: Value) => void;
}) {
  return (
    <div class="choice" role="group" aria-label={props.label}>
      {props.options.map(([value, text]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => props.onChange(value)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export type Column<Row> = [title: string, cell: (row: Row) => Children, className?: string];

/** On a phone, a `stacked` one shows each row as a small card. Others scroll sideways. */
export function Table<Row>(props: { rows: Row[]; columns: Column<Row>[]; stacked?: boolean }) {
  return (
    <div class="scroller" tabIndex={0}>
      <table class={props.stacked ? "stacked" : ""}>
        <thead>
          <tr>
            {props.columns.map(([title, , className]) => (
              <th class={className}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((row) => (
            <tr>
              {props.columns.map(([title, cell, className]) => (
                <td class={className} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Loads again whenever `key` changes. Both members are undefined until there is an answer. */
export function useLoaded<Value>(key: string, load: () => Promise<Value>) {
  const [answer, setAnswer] = useState<{ key: string; value?: Value; failure?: string }>();
  useEffect(() => {
    let isWanted = true;
    load().then(
      (value) => isWanted && setAnswer({ key, value }),
      (fault: unknown) => isWanted && setAnswer({ key, failure: messageOf(fault) }),
    );
    return () => void (isWanted = false);
  }, [key]);
  return answer?.key === key ? answer : { key };
}
