// Where QuickJS would give a wrong value for text that other engines refuse, or read correctly.
/* global host */

const NativeDate = Date;
const { parse: parseDate } = Date;

function readDate(text) {
  // It would read a zero month or day, as in MySQL's 0000-00-00, as the year 2000.
  if (text.includes("-00") && /^\s*\d{4}-(00|\d\d-00)/.test(text)) return NaN;
  const time = parseDate(text);
  return Number.isNaN(time) ? parseDate(text.toUpperCase()) : time;
}

const MendedDate = function Date(...parts) {
  if (!new.target) return NativeDate();
  if (parts.length === 1 && typeof parts[0] === "string") parts[0] = readDate(parts[0]);
  return Reflect.construct(NativeDate, parts, new.target);
};
MendedDate.prototype = Date.prototype;
host.define(MendedDate, { now: Date.now, UTC: Date.UTC, parse: (text) => readDate(`${text}`) });
host.define(Date.prototype, { constructor: MendedDate });
host.define(globalThis, { Date: MendedDate });

const { parse: parseJson } = JSON;

host.define(JSON, {
  parse(value, reviver) {
    const text = `${value}`;
    // It would drop the backslashes of "C:\Users".
    if (host.hasBadEscape(text)) throw new SyntaxError("the JSON has a backslash that escapes nothing");
    return parseJson(text, reviver);
  },
});
