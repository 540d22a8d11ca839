// `toLocaleString` and its kin, and the part of `Intl` behind them. QuickJS's own ignore their
// arguments. Here every option is either passed on to ICU or refused.
/* global host */

function localeOf(locales) {
  const first = Array.isArray(locales) ? locales[0] : locales;
  if (first === undefined || first === "default") return "en-US";
  if (typeof first === "string" && /^[\w-]{2,80}$/.test(first)) return first;
  throw new RangeError('the first argument is a locale, such as "en-US"; options come second');
}

/** Checks each option against its values, or its test, and leaves out those that are undefined. */
function readOptions(given, known) {
  const options = {};
  for (const name in given) {
    const value = given[name];
    if (value === undefined) continue;
    if (!Object.hasOwn(known, name)) {
      const names = Object.keys(known).join(", ");
      throw new RangeError(`the option \`${name}\` is not supported here; these are: ${names}`);
    }
    const allowed = known[name];
    if (Array.isArray(allowed) ? !allowed.includes(value) : !allowed(value)) {
      const hint = Array.isArray(allowed) ? `; use one of ${allowed.join(", ")}` : "";
      throw new RangeError(`the option \`${name}\` cannot be ${host.show(value, true)}${hint}`);
    }
    options[name] = value;
  }
  return options;
}

const BOOLEAN = [true, false];
const between = (least, most) => (value) =>
  Number.isInteger(value) && value >= least && value <= most;
const matching = (pattern) => (value) => typeof value === "string" && pattern.test(value);

const WIDTHS = { symbol: "short", narrowSymbol: "narrow", code: "iso-code", name: "full-name" };
const UNIT_WIDTHS = { short: "short", narrow: "narrow", long: "full-name" };
const SIGNS = {
  auto: "",
  always: "-always",
  never: "-never",
  exceptZero: "-except-zero",
  negative: "-negative",
};
const ROUNDINGS = {
  halfExpand: "half-up",
  halfEven: "half-even",
  halfTrunc: "half-down",
  halfCeil: "half-ceiling",
  halfFloor: "half-floor",
  ceil: "ceiling",
  floor: "floor",
  expand: "up",
  trunc: "down",
};
const NUMBER_OPTIONS = {
  style: ["decimal", "currency", "percent", "unit"],
  currency: matching(/^[A-Za-z]{3}$/),
  currencyDisplay: Object.keys(WIDTHS),
  currencySign: ["standard", "accounting"],
  unit: matching(/^[a-z-]{1,60}$/),
  unitDisplay: Object.keys(UNIT_WIDTHS),
  notation: ["standard", "compact", "scientific", "engineering"],
  compactDisplay: ["short", "long"],
  useGrouping: [...BOOLEAN, "always", "auto", "min2"],
  signDisplay: Object.keys(SIGNS),
  roundingMode: Object.keys(ROUNDINGS),
  trailingZeroDisplay: ["auto", "stripIfInteger"],
  minimumIntegerDigits: between(1, 21),
  minimumFractionDigits: between(0, 100),
  maximumFractionDigits: between(0, 100),
  minimumSignificantDigits: between(1, 21),
  maximumSignificantDigits: between(1, 21),
};

function digitsBetween(sign, least, most) {
  if (least > most) throw new RangeError("a minimum of digits is above its maximum");
  return sign.repeat(least) + "#".repeat(most - least);
}

function precisionOf(options) {
  const { minimumSignificantDigits, maximumSignificantDigits } = options;
  if (minimumSignificantDigits || maximumSignificantDigits) {
    return digitsBetween("@", minimumSignificantDigits ?? 1, maximumSignificantDigits ?? 21);
  }
  let { minimumFractionDigits: least, maximumFractionDigits: most } = options;
  if (options.notation === "compact" && least === undefined && most === undefined) return "./@#r";
  const cents = options.style === "currency" ? host.currencyDigits(options.currency) : undefined;
  least ??= Math.min(cents ?? 0, most ?? Infinity);
  most ??= Math.max(cents ?? (options.style === "percent" ? 0 : 3), least);
  return `.${digitsBetween("0", least, most)}`;
}

function numberSkeleton(given) {
  const options = readOptions(given, NUMBER_OPTIONS);
  const { style, notation, useGrouping } = options;
  if ((style === "currency" || style === "unit") && !options[style]) {
    throw new TypeError(`the style "${style}" needs the option \`${style}\``);
  }
  options.currency = options.currency?.toUpperCase();
  const parts = [`rounding-mode-${ROUNDINGS[options.roundingMode ?? "halfExpand"]}`];
  const precision = precisionOf(options);
  parts.push(precision + (options.trailingZeroDisplay === "stripIfInteger" ? "/w" : ""));
  if (style === "percent") parts.push("percent scale/100");
  if (style === "currency") {
    parts.push(`currency/${options.currency}`);
    parts.push(`unit-width-${WIDTHS[options.currencyDisplay ?? "symbol"]}`);
  }
  if (style === "unit") {
    parts.push(`unit/${options.unit} unit-width-${UNIT_WIDTHS[options.unitDisplay ?? "short"]}`);
  }
  if (notation === "compact") parts.push(`compact-${options.compactDisplay ?? "short"}`);
  else if (notation && notation !== "standard") parts.push(notation);
  const grouping = useGrouping ?? (notation === "compact" ? "min2" : "auto");
  if (grouping === false) parts.push("group-off");
  else parts.push(`group-${grouping === true || grouping === "always" ? "on-aligned" : grouping}`);
  const sign = SIGNS[options.signDisplay ?? "auto"];
  if (style === "currency" && options.currencySign === "accounting" && sign !== "-never") {
    parts.push(`sign-accounting${sign}`);
  } else if (sign) parts.push(`sign${sign}`);
  parts.push(`integer-width/*${"0".repeat(options.minimumIntegerDigits ?? 1)}`);
  return parts.join(" ");
}

function numberFormatter(locales, options) {
  const locale = localeOf(locales);
  const skeleton = numberSkeleton(options);
  return (value) => {
    const isExact =
      typeof value === "bigint" ||
      value instanceof module.exports ||
      (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value));
    const number = isExact ? value : Number(value);
    return host.formatNumber(locale, skeleton, Object.is(number, -0) ? "-0" : `${number}`);
  };
}

const NUMERIC = { numeric: 1, "2-digit": 2 };
const NAMED = { short: 3, long: 4, narrow: 5 };
const repeated = (letter, counts) =>
  Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, letter.repeat(count)]));
const FIELDS = {
  weekday: repeated("E", NAMED),
  era: repeated("G", NAMED),
  year: repeated("y", NUMERIC),
  month: repeated("M", { ...NUMERIC, ...NAMED }),
  day: repeated("d", NUMERIC),
  hour: repeated("j", NUMERIC),
  minute: repeated("m", NUMERIC),
  second: repeated("s", NUMERIC),
  timeZoneName: { short: "z", long: "zzzz", shortOffset: "O", longOffset: "OOOO" },
};
const STYLES = ["full", "long", "medium", "short"];
const HOUR_LETTERS = { h11: "K", h12: "h", h23: "H", h24: "k" };
const DATE_OPTIONS = {
  ...Object.fromEntries(Object.entries(FIELDS).map(([name, ways]) => [name, Object.keys(ways)])),
  fractionalSecondDigits: between(1, 3),
  dateStyle: STYLES,
  timeStyle: STYLES,
  timeZone: matching(/./),
  hour12: BOOLEAN,
  hourCycle: Object.keys(HOUR_LETTERS),
};
const DATE_PART = { year: "numeric", month: "numeric", day: "numeric" };
const TIME_PART = { hour: "numeric", minute: "numeric", second: "numeric" };

/** `needs` is "date", "time" or "any". Without such a field, the `defaults` are added. */
function dateFormatter(locales, given, needs, defaults) {
  const locale = localeOf(locales);
  const options = readOptions(given, DATE_OPTIONS);
  const has = (...names) => names.some((name) => name in options);
  const hasDate = has("weekday", "year", "month", "day");
  const hasTime = has("hour", "minute", "second", "fractionalSecondDigits");
  if (has("dateStyle", "timeStyle")) {
    if (hasDate || hasTime || has("era", "timeZoneName")) {
      throw new TypeError("`dateStyle` and `timeStyle` do not go with options for single fields");
    }
    if (needs !== "any" && has(needs === "date" ? "timeStyle" : "dateStyle")) {
      throw new TypeError("for a date and a time together, use toLocaleString");
    }
  } else if (!(hasDate && needs !== "time") && !(hasTime && needs !== "date")) {
    Object.assign(options, defaults);
  }
  const twelve = locale.startsWith("ja") ? "K" : "h";
  const hour = has("hour12") ? (options.hour12 ? twelve : "H") : HOUR_LETTERS[options.hourCycle];
  const fields = Object.entries(FIELDS).map(([name, ways]) => ways[options[name]] ?? "");
  const skeleton =
    fields.join("").replaceAll("j", hour ?? "j") + "S".repeat(options.fractionalSecondDigits ?? 0);
  const styles = [options.dateStyle, options.timeStyle].map((style) => STYLES.indexOf(style));
  const zone = options.timeZone ?? "UTC";
  return (time) => host.formatDate(locale, zone, skeleton, ...styles, hour ?? "", time);
}

const STRENGTHS = { base: "level1", accent: "level2", case: "level1-kc-true", variant: "level3" };
const COLLATION_OPTIONS = {
  usage: ["sort"],
  sensitivity: Object.keys(STRENGTHS),
  numeric: BOOLEAN,
  caseFirst: ["upper", "lower", "false"],
  ignorePunctuation: BOOLEAN,
};

function collationOf(locales, given) {
  if (locales === undefined && given === undefined) return "en-US-u-kk-true";
  const locale = localeOf(locales);
  const { sensitivity, numeric, caseFirst, ignorePunctuation } = readOptions(
    given,
    COLLATION_OPTIONS,
  );
  let keys = "kk-true";
  if (sensitivity) keys += `-ks-${STRENGTHS[sensitivity]}`;
  if (numeric !== undefined) keys += `-kn-${numeric}`;
  if (caseFirst) keys += `-kf-${caseFirst}`;
  if (ignorePunctuation !== undefined) keys += ignorePunctuation ? "-ka-shifted" : "-ka-noignore";
  // Of two equal keys the first counts, so options come before the locale's own.
  return locale.includes("-u-") ? locale.replace("-u-", `-u-${keys}-`) : `${locale}-u-${keys}`;
}

for (const prototype of [Number.prototype, BigInt.prototype, host.decimalPrototype]) {
  host.define(prototype, {
    toLocaleString(locales, options) {
      return numberFormatter(locales, options)(this.valueOf());
    },
  });
}

const dateMethod = (needs, defaults) =>
  function (locales, options) {
    const time = this.getTime();
    if (Number.isNaN(time)) return "Invalid Date";
    return dateFormatter(locales, options, needs, defaults)(time);
  };

host.define(Date.prototype, {
  toLocaleString: dateMethod("any", { ...DATE_PART, ...TIME_PART }),
  toLocaleDateString: dateMethod("date", DATE_PART),
  toLocaleTimeString: dateMethod("time", TIME_PART),
});

for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
  host.define(prototype, {
    toLocaleString(locales, options) {
      return Array.from(this, (element) => element?.toLocaleString(locales, options)).join(",");
    },
  });
}

host.define(String.prototype, {
  localeCompare(other, locales, options) {
    return host.compare(collationOf(locales, options), this.toString(), other);
  },
  toLocaleUpperCase(locales) {
    return host.changeCase(localeOf(locales), this.toString(), 1);
  },
  toLocaleLowerCase(locales) {
    return host.changeCase(localeOf(locales), this.toString(), 0);
  },
});

// These are plain functions because scripts call them both with and without `new`.
function NumberFormat(locales, options) {
  return { format: numberFormatter(locales, options) };
}

function DateTimeFormat(locales, options) {
  const format = dateFormatter(locales, options, "any", DATE_PART);
  return {
    format(time = Date.now()) {
      if (Number.isNaN(new Date(+time).getTime())) throw new RangeError("Invalid time value");
      return format(+time);
    },
  };
}

function Collator(locales, options) {
  const collation = collationOf(locales, options);
  return { compare: (left, right) => host.compare(collation, left, right) };
}

host.define(globalThis, { Intl: { NumberFormat, DateTimeFormat, Collator } });
