import { clock, words } from "../format";
import type { Moment } from "../wire";
import { Card, Loading, stateTones } from "./basics";

export const Timeline = ({ moments }: { moments: Moment[] | undefined }) => (
  <Card title="Timeline">
    {moments ? (
      <ol class="timeline" tabIndex={0}>
        {[...moments].reverse().map(({ time, state, text }) => (
          <li class={state === "changed" ? "changed quiet" : stateTones[state]}>
            <strong>{words(state)}</strong>
            <time>{clock(time)}</time>
            {text && <p>{text}</p>}
          </li>
        ))}
      </ol>
    ) : (
      <Loading />
    )}
  </Card>
);
