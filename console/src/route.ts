import { live } from "./live";

export const parameter = (name: string, fallback = "") =>
  new URLSearchParams(location.search).get(name) ?? fallback;

/** Changes the query of the present page, without a new entry in the browser's history. */
export function setParameters(changes: Record<string, string>) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
  live.onChange();
}

export function go(address: string) {
  history.pushState(null, "", address);
  live.onChange();
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** Makes plain links within the console change the page without loading it again. */
export function routeLinks() {
  addEventListener("popstate", () => live.onChange());
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!link?.getAttribute("href")?.startsWith("/") || !isPlain) return;
    event.preventDefault();
    go(link.href);
  });
}
