// The functions that scripts have beside the language's own.
/* global host */

const quote = JSON.stringify;

function needText(name, value) {
  if (typeof value === "string") return value;
  throw new TypeError(`${name} takes text; write String(value) or JSON.stringify(value)`);
}

function invalidCharacter(message) {
  return Object.assign(new Error(message), { name: "InvalidCharacterError" });
}

/** A template filter as a function, whose value comes first. A zone may be left out. */
function timeFunction(name, least, example) {
  return (value, ...rest) => {
    if (rest.length === least + 1 && rest[least] === undefined) rest.pop();
    if (rest.length < least || rest.some((argument) => typeof argument !== "string")) {
      throw new TypeError(`write \`${name}\` as in ${name}(${example})`);
    }
    if (value === undefined) throw new TypeError(`\`${name}\` needs a time, but got undefined`);
    const isDate = value instanceof Date;
    if ((isDate || typeof value === "number") && !Number.isFinite(+value)) {
      throw new RangeError(`\`${name}\` needs a time, but got ${value}`);
    }
    if (isDate && name === "parse_time") return host.filter('add("0s")', quote(value));
    const written = rest.length > 0 ? `${name}(${rest.map((text) => quote(text))})` : name;
    return host.filter(written, quote(value));
  };
}

function structuredClone(whole) {
  const copies = new Map();
  function copy(value) {
    if (typeof value === "function" || typeof value === "symbol" || value instanceof Promise) {
      throw new TypeError(`structuredClone cannot copy ${host.show(value)}`);
    }
    // A Decimal never changes, so it can be shared.
    if (typeof value !== "object" || value === null || value instanceof module.exports) return value;
    if (copies.has(value)) return copies.get(value);
    const keep = (made) => (copies.set(value, made), made);
    if (value instanceof Date) return keep(new Date(value.getTime()));
    if (value instanceof RegExp) return keep(new RegExp(value));
    if (value instanceof ArrayBuffer) return keep(value.slice(0));
    if (value instanceof Error) return keep(new value.constructor(value.message));
    if ([Number, String, Boolean].some((kind) => value instanceof kind)) {
      return keep(Object(value.valueOf()));
    }
    if (ArrayBuffer.isView(value)) {
      const length = value.length ?? value.byteLength;
      return keep(new value.constructor(copy(value.buffer), value.byteOffset, length));
    }
    if (value instanceof Map) {
      const made = keep(new Map());
      for (const [key, member] of value) made.set(copy(key), copy(member));
      return made;
    }
    if (value instanceof Set) {
      const made = keep(new Set());
      for (const member of value) made.add(copy(member));
      return made;
    }
    const made = keep(Array.isArray(value) ? [] : {});
    for (const key of Object.keys(value)) {
      // Assigning to `__proto__` would set the prototype.
      if (key === "__proto__") Object.defineProperty(made, key, { ...ORDINARY, value: null });
      made[key] = copy(value[key]);
    }
    if (Array.isArray(value)) made.length = value.length;
    return made;
  }
  return copy(whole);
}
const ORDINARY = { writable: true, enumerable: true, configurable: true };

host.define(globalThis, {
  structuredClone,
  uuid: host.uuid,
  sha256: (text) => host.sha256(needText("sha256", text)),

  btoa(value) {
    const text = `${value}`;
    if (/[^\0-\xff]/.test(text)) {
      throw invalidCharacter(
        "btoa takes only Latin-1; for UTF-8 write btoa(unescape(encodeURIComponent(text)))",
      );
    }
    return host.toBase64(text);
  },

  atob(value) {
    let text = `${value}`.replace(/[\t\n\f\r ]/g, "");
    if (text.length % 4 === 0 && text.endsWith("=")) {
      text = text.slice(0, text.endsWith("==") ? -2 : -1);
    }
    const bytes = /[^A-Za-z0-9+/]/.test(text) ? undefined : host.fromBase64(text);
    if (bytes !== undefined) return bytes;
    throw invalidCharacter("atob takes base64; in base64url, first change - to + and _ to /");
  },

  add: timeFunction("add", 1, 'time, "-1h30m"'),
  start_of: timeFunction("start_of", 1, 'time, "day", "Europe/Dublin"'),
  date: timeFunction("date", 1, 'time, "%Y-%m-%d", "Europe/Dublin"'),
  unix: timeFunction("unix", 0, "time"),
  parse_time: timeFunction("parse_time", 1, 'text, "%d/%m/%Y", "Europe/Dublin"'),
});

host.define(Math, { random: host.random });
delete globalThis.Atomics;
delete globalThis.SharedArrayBuffer;
