// The tables of campaigns and of ad groups. Only the rows in view are in the document.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { countStates, nearestUsage, states, type Account } from "../account";
import { count, money, words } from "../format";
import { live } from "../live";
import { Choice, Empty, Heading, Loading, StateBadge } from "../parts/basics";
import { BudgetBar } from "../parts/budget-bar";
import { parameter, setParameters } from "../route";
import type { BoardName } from "../wire";

const spareRows = 8;

const sortKeys: Record<string, (account: Account) => number | string> = {
  name: ({ name }) => name.toLowerCase(),
  state: ({ state }) => states.indexOf(state),
  budget: (account) => nearestUsage(account)?.share ?? -1,
  today: ({ spend }) => spend?.daily ?? -1,
  rate: ({ spend }) => spend?.perMinute ?? -1,
  flight: ({ spend }) => spend?.inFlight ?? -1,
  missing: ({ spend }) => spend?.missing ?? -1,
};
const risesAtFirst = (sort: string) => sort === "name" || sort === "state";

const headers = [
  ["name", "Name", ""],
  ["state", "State", ""],
  ["budget", "Nearest limit", ""],
  ["today", "Today", "number"],
  ["rate", "Per minute", "number optional"],
  ["flight", "In flight", "number optional"],
] as const;

function select(accounts: Account[], search: string, state: string, sort: string, sign: number) {
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  const keyOf = Object.hasOwn(sortKeys, sort) ? sortKeys[sort] : undefined;
  return accounts
    .filter((each) => !state || each.state === state)
    .filter(({ id, name }) =>
      terms.every((term) => term === id || term === `#${id}` || name.toLowerCase().includes(term)),
    )
    .map((account) => ({ id: account.id, number: Number(account.id), key: keyOf?.(account) ?? 0 }))
    .sort((a, b) => (a.key === b.key ? a.number - b.number : a.key < b.key ? -sign : sign))
    .map(({ id }) => id);
}

const Row = ({ page, account, index }: { page: string; account: Account; index: number }) => (
  <tr aria-rowindex={index + 2}>
    <td class="name">
      <a href={`${page}/${account.id}`}>{account.name || "Unnamed"}</a>
      <small title={account.reason}>
        #{account.id}
        {account.reason && ` · ${account.reason}`}
      </small>
    </td>
    <td class="state">
      <StateBadge state={account.state} />
    </td>
    <td class="limit">
      <BudgetBar usage={nearestUsage(account)} />
    </td>
    <td class="number">{money(account.spend?.daily)}</td>
    <td class="number optional">{money(account.spend?.perMinute)}</td>
    <td class="number optional">{money(account.spend?.inFlight)}</td>
  </tr>
);

function Rows(props: { page: string; ids: string[]; accounts: Map<string, Account> }) {
  const { page, ids, accounts } = props;
  const body = useRef<HTMLTableSectionElement>(null);
  const [view, setView] = useState({ first: 0, size: 30, rowHeight: 58 });
  useLayoutEffect(() => {
    const measure = () => {
      if (!body.current) return;
      const rowHeight = parseFloat(getComputedStyle(body.current).getPropertyValue("--row-height"));
      const above = Math.floor(-body.current.getBoundingClientRect().top / rowHeight);
      const size = Math.ceil(innerHeight / rowHeight) + 2 * spareRows;
      setView({ first: Math.max(0, above - spareRows), size, rowHeight });
    };
    measure();
    const listening = new AbortController();
    for (const event of ["scroll", "resize"])
      addEventListener(event, measure, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  const first = Math.min(view.first, Math.max(0, ids.length - view.size));
  const shown = ids.slice(first, first + view.size);
  const style = { height: ids.length * view.rowHeight, paddingTop: first * view.rowHeight };
  return (
    <tbody ref={body} style={style}>
      {shown.map((id, at) => {
        const account = accounts.get(id);
        return account && <Row key={id} page={page} account={account} index={first + at} />;
      })}
    </tbody>
  );
}

function List({ page, accounts }: { page: string; accounts: Map<string, Account> }) {
  const [search, state, sort] = [parameter("q"), parameter("state"), parameter("sort", "today")];
  const isReversed = parameter("order") === "reversed";
  const rises = risesAtFirst(sort) !== isReversed;
  const all = [...accounts.values()];
  const counts = countStates(all);

  // Rows keep their places under the pointer, so that a click lands on the one that was meant.
  const table = useRef<HTMLTableElement>(null);
  const sortedAt = useRef(0);
  const isHeld = table.current?.querySelector("tbody:focus-within, tbody:hover");
  if (!isHeld) sortedAt.current = live.pulse?.time ?? 0;
  const ids = useMemo(
    () => select(all, search, state, sort, rises ? 1 : -1),
    [search, state, sort, rises, accounts, accounts.size, sortedAt.current],
  );

  const searchBox = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      searchBox.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const option = (value: string, label: string, size: number): [string, preact.JSX.Element] => [
    value,
    <>
      {label} <span class="muted">{count(size)}</span>
    </>,
  ];
  const offered = states.filter((each) => counts[each] > 0 || each === state);
  return (
    <>
      <div class="toolbar">
        <input
          ref={searchBox}
          type="search"
          aria-label="Search"
          placeholder="Search by name or id"
          value={search}
          onInput={(event) => setParameters({ q: event.currentTarget.value })}
        />
        <Choice
          label="State"
          value={state}
          options={[
            option("", "All", all.length),
            ...offered.map((each) => option(each, words(each), counts[each])),
          ]}
          onChange={(value) => setParameters({ state: value })}
        />
      </div>
      <div class="card flush">
        <table ref={table} class="accounts" aria-rowcount={ids.length + 1}>
          <thead>
            <tr>
              {headers.map(([key, title, className]) => (
                <th
                  class={className}
                  aria-sort={key !== sort ? undefined : rises ? "ascending" : "descending"}
                >
                  <button
                    onClick={() =>
                      setParameters({
                        sort: key,
                        order: key === sort && !isReversed ? "reversed" : "",
                      })
                    }
                  >
                    {title}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <Rows page={page} ids={ids} accounts={accounts} />
        </table>
        {ids.length === 0 && (
          <Empty title="Nothing matches">
            Change the search, or <a href={page}>show all</a>.
          </Empty>
        )}
      </div>
    </>
  );
}

export const NoCampaigns = () => (
  <Empty title="No campaigns yet">
    Add one for the region {live.pulse?.region} in the campaign manager, or run{" "}
    <code>crosstalkctl campaigns apply</code>.
  </Empty>
);

const NoGroups = () => (
  <Empty title="No ad groups yet">
    An ad server asks the gate before it shows a group's ad. Create one with{" "}
    <code>PUT /budget/101</code>, giving a <code>dailyBudget</code> and an <code>itemPrice</code>.
  </Empty>
);

/** What to show while a board has not come. */
export function Unread({ board }: { board: BoardName }) {
  const failure =
    board === "groups"
      ? live.pulse?.groupsFailure
      : live.pulse?.attention.find(({ text }) => text.includes("MySQL"))?.text;
  return failure ? (
    <Empty title="They cannot be read just now">
      {failure} See the <a href="/pipeline">pipeline</a>.
    </Empty>
  ) : (
    <Loading />
  );
}

export function Accounts({ board }: { board: BoardName }) {
  const isCampaigns = board === "campaigns";
  const accounts = live.boards[board];
  const none = isCampaigns ? <NoCampaigns /> : <NoGroups />;
  return (
    <>
      <Heading title={isCampaigns ? "Campaigns" : "Ad groups"} />
      {accounts?.size ? (
        <List page={isCampaigns ? "/campaigns" : "/ad-groups"} accounts={accounts} />
      ) : (
        <div class="card">{accounts ? none : <Unread board={board} />}</div>
      )}
    </>
  );
}
