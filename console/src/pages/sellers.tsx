import { useState } from "preact/hooks";
import { json, Refusal } from "../api";
import { count, dated, duration, plural, words } from "../format";
import {
  Badge,
  Callout,
  Card,
  Empty,
  Heading,
  Loading,
  Table,
  useLoaded,
  type Tone,
} from "../parts/basics";
import { parameter, setParameters } from "../route";

interface Site {
  domain: string;
  file: string;
  outcome: string;
  detail: string;
  failures: number;
  tried_at: string | null;
  expires_at: string | null;
  age_s: number | null;
  owner: string | null;
  records: { system: string; account: string; relationship: string; certification: string }[];
  variables: { name: string; value: string }[];
  warnings: { line: number; skipped: boolean; message: string; text: string }[];
  warning_count: number;
}

interface Verdict {
  verdict?: string;
  message: string;
  relationships?: string[];
  domain?: string;
  file?: string;
  chain?: Record<string, boolean | { result: string; node?: number }>;
}

const recordsShownMax = 200;
const tones: Record<string, Tone> = {
  authorised: "good",
  unauthorised: "critical",
  passed: "good",
  failed: "critical",
  warning: "warning",
  cannot_tell: "quiet",
  fetched: "good",
  not_modified: "good",
  pending: "quiet",
};
const Toned = ({ name }: { name: string }) => (
  <Badge tone={tones[name] ?? "warning"}>{words(name)}</Badge>
);

function onSubmit(take: (field: (name: string) => string) => void) {
  return (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    take((name) => (form.get(name) as string).trim());
  };
}

function Records({ records }: Site) {
  const [search, setSearch] = useState("");
  const term = search.trim().toLowerCase();
  const found = records.filter(({ system, account }) =>
    `${system} ${account}`.toLowerCase().includes(term),
  );
  return (
    <>
      <div class="subheading">
        <h3>{plural(records.length, "record")}</h3>
        <input
          type="search"
          aria-label="Filter records"
          placeholder="Filter"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </div>
      <Table
        rows={found.slice(0, recordsShownMax)}
        columns={[
          ["System", ({ system }) => system],
          ["Account", ({ account }) => account],
          ["Relationship", ({ relationship }) => words(relationship.toLowerCase())],
          ["Certification", ({ certification }) => certification || "–", "muted"],
        ]}
      />
      {found.length > recordsShownMax && (
        <p class="footnote">These are the first of {count(found.length)}. Filter to see others.</p>
      )}
    </>
  );
}

function SiteView({ query, attempt }: { query: string; attempt: number }) {
  const { value: site, failure } = useLoaded(`${query} ${attempt}`, () =>
    json<Site>(`/adstxt/domain?${query}`).catch((fault: unknown) => {
      if (fault instanceof Refusal && fault.status === 404) return null;
      throw fault;
    }),
  );
  if (failure)
    return (
      <Empty title="The lookup failed">
        {failure.replace(/\.?$/, ".")} If that lasts, see the <a href="/pipeline">pipeline</a>.
      </Empty>
    );
  if (site === undefined) return <Loading />;
  if (site === null) {
    return (
      <Empty title="That domain has not been crawled">
        Add it to the crawler's list, or check a bid request for it, which has it fetched.
      </Empty>
    );
  }
  const when = (time: string | null) => (time ? dated(Date.parse(time)) : "–");
  const facts = [
    ["Last tried", when(site.tried_at)],
    ["Next try", when(site.expires_at)],
    ["Age of our copy", site.age_s === null ? "No copy" : duration(site.age_s)],
    ["Failures in a row", count(site.failures)],
    ...site.variables.slice(0, 20).map(({ name, value }) => [name.toUpperCase(), value]),
  ];
  return (
    <>
      <div class="subheading">
        <h3>
          {site.domain}/{site.file}
        </h3>
        <span>
          <span class="muted">{site.detail}</span> <Toned name={site.outcome} />
        </span>
      </div>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {site.warnings.length > 0 && (
        <>
          <div class="subheading">
            <h3>{plural(site.warning_count, "warning")}</h3>
          </div>
          <Table
            rows={site.warnings}
            columns={[
              ["Line", ({ line }) => line],
              [
                "Problem",
                ({ message, text }) => (
                  <>
                    {message}
                    <small>
                      <code>{text}</code>
                    </small>
                  </>
                ),
              ],
              ["Effect", ({ skipped }) => (skipped ? "Skipped" : "Kept")],
            ]}
          />
        </>
      )}
      {site.records.length > 0 && <Records {...site} />}
    </>
  );
}

function Lookup() {
  const [domain, file] = [parameter("domain"), parameter("file", "ads.txt")];
  const [attempt, setAttempt] = useState(0);
  const look = onSubmit((field) => {
    setParameters({ domain: field("domain"), file: field("file") });
    setAttempt(attempt + 1);
  });
  return (
    <Card title="Look up a domain">
      <form key={domain + file} class="toolbar" onSubmit={look}>
        <input
          name="domain"
          aria-label="Domain"
          placeholder="news.example"
          defaultValue={domain}
          required
          autocapitalize="off"
        />
        <select name="file" aria-label="File">
          {["ads.txt", "app-ads.txt"].map((each) => (
            <option selected={each === file}>{each}</option>
          ))}
        </select>
        <button class="primary">Look up</button>
      </form>
      {domain ? (
        <SiteView query={new URLSearchParams({ domain, file }).toString()} attempt={attempt} />
      ) : (
        <Empty title="Who may sell a site?">
          Type its domain to see its records, its warnings and how the last crawl went.
        </Empty>
      )}
    </Card>
  );
}

function VerdictView({
  verdict = "unreadable",
  message,
  relationships = [],
  domain,
  file = "",
  chain,
}: Verdict) {
  const checks = Object.entries(chain ?? {}).flatMap(([name, check]) =>
    typeof check === "object" ? [{ name, ...check }] : [],
  );
  return (
    <>
      <Callout tone={tones[verdict] ?? "warning"}>
        <Toned name={verdict} />
        <p>
          {message} {relationships.length > 0 && `As ${relationships.join(" and ")}.`}{" "}
          {domain && (
            <a href={`/sellers?${new URLSearchParams({ domain, file }).toString()}`}>
              {domain}/{file}
            </a>
          )}
        </p>
      </Callout>
      {checks.length > 0 && (
        <Table
          rows={checks}
          columns={[
            ["Supply chain", ({ name }) => words(name)],
            ["Result", ({ result }) => <Toned name={result} />],
            ["Node", ({ node }) => count(node), "number"],
          ]}
        />
      )}
    </>
  );
}

function Answer({ seller, body, attempt }: { seller: string; body: string; attempt: number }) {
  const query = new URLSearchParams(
    seller ? { [seller.includes(".") ? "system" : "exchange"]: seller } : {},
  );
  const { value, failure } = useLoaded(String(attempt), () =>
    json<Verdict | Verdict[]>(`/adstxt/check?${query.toString()}`, "POST", body),
  );
  if (failure) return <Callout tone="critical">{failure}</Callout>;
  return value ? (
    <>
      {[value].flat().map((each) => (
        <VerdictView {...each} />
      ))}
    </>
  ) : (
    <Loading />
  );
}

function Check() {
  const [asked, setAsked] = useState<Parameters<typeof Answer>[0]>();
  const check = onSubmit((field) =>
    setAsked({
      seller: field("seller"),
      body: field("request"),
      attempt: (asked?.attempt ?? 0) + 1,
    }),
  );
  return (
    <Card title="Check a bid request">
      <form class="stack" onSubmit={check}>
        <label class="field">
          Exchange
          <input name="seller" placeholder="exchange.example" autocapitalize="off" />
          <small>The domain or name of the one that sent it. A request does not say.</small>
        </label>
        <label class="field">
          Bid request
          <textarea
            name="request"
            rows={8}
            required
            spellcheck={false}
            placeholder={'{"site": {"domain": "news.example", "publisher": {"id": "123"}}}'}
          />
        </label>
        <div>
          <button class="primary">Check</button>
        </div>
        <div class="stack" aria-live="polite">
          {asked && <Answer {...asked} />}
        </div>
      </form>
    </Card>
  );
}

export const Sellers = () => (
  <>
    <Heading title="Sellers" />
    <div class="split wider top">
      <Lookup />
      <Check />
    </div>
  </>
);
