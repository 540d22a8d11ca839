const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const dayFormat = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  year: "numeric",
});
const momentFormat = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
});
const countFormat = new Intl.NumberFormat("en");
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const fractions = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
});
const periodFormat = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const period = (from: string, to: string) =>
  periodFormat.formatRange(new Date(from), new Date(to));
export const count = (amount: number) => countFormat.format(amount);
export const moment = (time: string) => momentFormat.format(new Date(time));

/** A model call often costs less than a cent, which must not look free. */
export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return "<$0.0001";
  return (amount < 1 ? fractions : cents).format(amount);
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `awaiting_approval` becomes "Awaiting approval". */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function duration(milliseconds: number): string {
  const span = Math.max(0, Math.round(milliseconds));
  const whole = (unit: number, within = Infinity) => Math.floor((span % within) / unit);
  if (span < 1000) return `${span} ms`;
  if (span < MINUTE) return `${whole(100) / 10} s`;
  if (span < HOUR) return `${whole(MINUTE)}m ${whole(1000, MINUTE)}s`;
  if (span < DAY) return `${whole(HOUR)}h ${whole(MINUTE, HOUR)}m`;
  return `${whole(DAY)}d ${whole(HOUR, DAY)}h`;
}

export function relative(time: string, now: number): string {
  const ahead = Date.parse(time) - now;
  const span = Math.abs(ahead);
  if (span < MINUTE) return ahead > 5000 ? "in under a minute" : "just now";
  if (ahead < -30 * DAY) return dayFormat.format(new Date(time));
  const [unit, name] = span < HOUR ? [MINUTE, "m"] : span < DAY ? [HOUR, "h"] : [DAY, "d"];
  const amount = `${Math.round(span / unit)}${name}`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}

export function bytes(size: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${Number((size / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB"][power] ?? ""}`;
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Spells out characters that hide or reorder text, so that what is read is what is sent. */
export function revealHidden(text: string): string {
  return text.replace(
    /[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g,
    (hidden) => `\\u${hidden.charCodeAt(0).toString(16)}`,
  );
}
