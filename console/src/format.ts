const decimals = (least: number, most: number) =>
  new Intl.NumberFormat("en-US", { minimumFractionDigits: least, maximumFractionDigits: most });
const [whole, tenths, cents, small, exact] = [
  decimals(0, 0),
  decimals(0, 1),
  decimals(2, 2),
  decimals(2, 4),
  decimals(2, 6),
];
const timeOfDay = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const dayAndTime = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
});

const dateAndTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

const unknown = "–";
type Maybe = number | null | undefined;

/** To the cent, unless that would make something look like nothing. */
export const money = (amount: Maybe) =>
  amount == null ? unknown : (Math.abs(amount) < 0.01 ? small : cents).format(amount);
export const price = (amount: Maybe) => (amount == null ? unknown : exact.format(amount));
export const count = (value: Maybe) => (value == null ? unknown : whole.format(value));
export const rate = (value: Maybe) =>
  value == null ? unknown : (value < 10 ? tenths : whole).format(value);
export const percent = (share: Maybe) => (share == null ? unknown : `${rate(share * 100)}%`);
export const plural = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const words = (name: string) =>
  name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export function duration(seconds: number): string {
  if (seconds < 90) return `${count(Math.max(0, seconds))} s`;
  if (seconds < 90 * 60) return `${count(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${rate(seconds / 3600)} h`;
  return `${count(seconds / 86400)} days`;
}

export const dated = (ms: number) =>
  (new Date(ms).getFullYear() === new Date().getFullYear() ? dayAndTime : dateAndTime).format(ms);
export const clock = (ms: number) =>
  new Date(ms).toDateString() === new Date().toDateString() ? timeOfDay.format(ms) : dated(ms);

/** An amount as somebody typed it, as a plain decimal. Throws if it is none, or could be two. */
export function readAmount(typed: string): string {
  const text = typed.replace(/[\s'’\p{Sc}]/gu, "");
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new Error(
      `${text} could be ${text.replace(",", "")} or ${text.replace(",", ".")}. Type one of those.`,
    );
  }
  let plain = text.replace(",", ".");
  if (/^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text)) plain = text.replaceAll(",", "");
  if (/^[1-9]\d{0,2}(\.\d{3})+,\d+$/.test(text)) plain = text.replaceAll(".", "").replace(",", ".");
  if (!/^(\d+\.?\d*|\.\d+)$/.test(plain)) throw new Error("Type an amount, such as 250 or 12.50.");
  return plain
    .replace(/^0*(?=\d)/, "")
    .replace(/^\./, "0.")
    .replace(/\.$/, "");
}
