import { render } from "preact";
import { useState } from "preact/hooks";
import { signOut, token } from "./api";
import { clock, duration } from "./format";
import { connect, follow, live } from "./live";
import { Accounts, Unread } from "./pages/accounts";
import { Bidders } from "./pages/bidders";
import { Campaign } from "./pages/campaign";
import { Group } from "./pages/group";
import { Overview } from "./pages/overview";
import { Pipeline } from "./pages/pipeline";
import { Reports } from "./pages/reports";
import { Sellers } from "./pages/sellers";
import { Refused, SignIn } from "./pages/sign-in";
import { Badge, Empty, Heading, Loading } from "./parts/basics";
import { Overlays } from "./parts/dialog";
import { routeLinks } from "./route";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/data.css";
import "./styles/tables.css";
import type { Pulse } from "./wire";

// Each with its icon, as a path on a grid of 16.
const sections = [
  ["", "Overview", "M2 13c5 0 4-7 12-7M2 3h12"],
  ["campaigns", "Campaigns", "M2.5 4h11M2.5 8h7M2.5 12h9"],
  ["ad-groups", "Ad groups", "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z"],
  ["bidders", "Bidders", "M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.75h.5M4.5 11.25h.5"],
  [
    "sellers",
    "Sellers",
    "M8 1.5l5.5 2v4.5c0 3-2.5 5.5-5.5 6.5-3-1-5.5-3.5-5.5-6.5V3.5zM5.8 8l1.6 1.6L10.3 6.5",
  ],
  ["pipeline", "Pipeline", "M1.5 8h3l2-5 3 10 2-5h3"],
  ["reports", "Reports", "M3.5 13.5V9M8 13.5v-11M12.5 13.5V6"],
] as const;

function Page({ section, id, pulse }: { section: string; id: string; pulse: Pulse }) {
  if (section === "") return <Overview pulse={pulse} />;
  if (section === "bidders") return <Bidders pulse={pulse} />;
  if (section === "sellers") return <Sellers />;
  if (section === "pipeline") return <Pipeline />;
  if (section === "reports") return <Reports />;
  const board = section === "campaigns" ? "campaigns" : "groups";
  if (!id) return <Accounts board={board} />;
  const accounts = live.boards[board];
  if (!accounts) return <Unread board={board} />;
  const account = accounts.get(id);
  if (account)
    return board === "groups" ? (
      <Group group={account} />
    ) : (
      <Campaign campaign={account} pulse={pulse} />
    );
  return (
    <>
      <Heading title="Not found" />
      <div class="card">
        <Empty title={`The region ${pulse.region} has nothing with the id ${id}`}>
          It may be deleted, or belong to another region. <a href={`/${section}`}>See all</a>.
        </Empty>
      </div>
    </>
  );
}

function staleness(section: string): string | undefined {
  const { pulse, staleS } = live;
  if (staleS === undefined) {
    const isStale = pulse?.spend === null || (section === "ad-groups" && pulse?.groupsFailure);
    return isStale ? "Spend is stale: budget-controller has no current figures." : undefined;
  }
  if (!pulse) return "The manager is not answering. Trying again…";
  return `The connection is lost, and these figures are stale: they are from ${clock(pulse.time)}, ${duration(staleS)} ago. Reconnecting…`;
}

function Navigation({ section }: { section: string }) {
  const concerns = live.pulse?.attention ?? [];
  const isLive = live.pulse && live.staleS === undefined;
  return (
    <header class="side">
      <a class="brand" href="/">
        <img src="/console/icon.svg" alt="" width="26" height="26" />
        Crosstalk <span class="region">{live.pulse?.region}</span>
      </a>
      <nav aria-label="Pages">
        {sections.map(([path, title, icon]) => (
          <a href={`/${path}`} aria-current={path === section ? "page" : undefined}>
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <path d={icon} />
            </svg>
            {title}
            {path === "" && concerns[0] && (
              <span class={`tally ${concerns[0].severity}`} title="Needs attention">
                {concerns.length}
              </span>
            )}
          </a>
        ))}
      </nav>
      <footer>
        <Badge tone={isLive ? "good" : "warning"}>{isLive ? "Live" : "Connecting"}</Badge>
        {live.pulse?.observes && <Badge tone="quiet">Observing</Badge>}
        {token() && (
          <button class="small" onClick={() => void signOut()}>
            Sign out
          </button>
        )}
      </footer>
    </header>
  );
}

function App() {
  const [, setVersion] = useState(0);
  live.onChange = () => setVersion((version) => version + 1);
  const [, section = "", id = ""] = location.pathname.split("/");
  const path = id ? `/${section}/${id}` : `/${section}`;
  follow(path);
  if (live.access === "needs-password") return <SignIn />;
  if (live.access === "refused") return <Refused />;
  const stale = staleness(section);
  return (
    <>
      <a class="skip" href="#main">
        Skip to the page
      </a>
      <Navigation section={section} />
      <main id="main" tabIndex={-1} class={live.staleS === undefined ? "" : "stale"}>
        {stale && (
          <div class="banner" role="alert">
            {stale}
          </div>
        )}
        <div key={path} class="page">
          {live.pulse ? <Page section={section} id={id} pulse={live.pulse} /> : <Loading />}
        </div>
      </main>
      <Overlays />
    </>
  );
}

routeLinks();
render(<App />, document.body);
void connect();
