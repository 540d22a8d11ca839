// How values cross between JSON and scripts. json_input.cpp and json_output.cpp call these.
/* global host */

const Decimal = module.exports;
Decimal.set({ precision: 64, rounding: Decimal.ROUND_HALF_UP, toExpNeg: -64, toExpPos: 64 });

/** Adds members as the engine's own are: writable, and not enumerable. */
host.define = (target, members) => {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { value: members[key], writable: true, configurable: true });
  }
};

host.define(globalThis, { Decimal });
host.define(Decimal.prototype, {
  // Left alone, `a + b` would join two Decimals as text, and `a < b` compare them as text.
  [Symbol.toPrimitive](hint) {
    return hint === "string" ? this.toString() : Number(this.valueOf());
  },
});

const { toString: decimalText } = Decimal.prototype;
const { getTime, toISOString } = Date.prototype;
const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/** Marks a Decimal that was a number in an input. */
host.wasNumber = Symbol("was a number");
host.decimalPrototype = Decimal.prototype;
host.decimalText = (value) => decimalText.call(value);

host.exactNumber = (spelling) => {
  if (!/[.eE]/.test(spelling)) return BigInt(spelling);
  host.hasLongNumbers = true;
  return Object.defineProperty(new Decimal(spelling), host.wasNumber, { value: true });
};

host.convertObject = (value) => {
  const tag = tagOf(value);
  const unfit = (what, advice) => ({ what, advice });
  if (tag === "Date") {
    if (!Number.isNaN(getTime.call(value))) return toISOString.call(value);
    return unfit("an invalid Date", "check what it was made from, or use `parse_time`");
  }
  if (typeof value === "function") return unfit("a function", "call it, or leave it out");
  if (tag === "Map") return unfit("a Map", "write `Object.fromEntries(map)`");
  if (tag === "Set") return unfit("a Set", "write `[...set]`");
  if (tag === "RegExp") return unfit("a RegExp", "write `String(pattern)`");
  if (tag === "Error") return unfit("an Error", "throw it, or give its `message`");
  if (tag === "Promise") return unfit("a Promise", "write `await`, or `await Promise.all(list)`");
  if (ArrayBuffer.isView(value)) return unfit("a typed array", "write `Array.from(bytes)`");
  if (/Iterator|Generator/.test(tag)) return unfit("an iterator", "write `[...iterator]`");
  return unfit(`an object of the class ${tag}`, "give a plain object, list, text or number");
};

host.describeThrown = (thrown) =>
  thrown instanceof Error
    ? { message: String(thrown), stack: String(thrown.stack) }
    : { message: `the script threw ${host.show(thrown, true)}`, stack: "" };

// JSON.stringify writes a BigInt, and an input's long number, as the number that it is.
const { stringify } = JSON;

function stringifyExactly(value, replacer, space) {
  let mark;
  const text = stringify(
    value,
    function (key, converted) {
      const given = replacer ? replacer.call(this, key, converted) : converted;
      const isLong = typeof given === "string" && given === converted && this[key][host.wasNumber];
      return typeof given === "bigint" || isLong ? (mark ??= host.uuid()) + given : given;
    },
    space,
  );
  return mark ? text.replace(new RegExp(`"${mark}([^"]*)"`, "g"), "$1") : text;
}

host.define(JSON, {
  stringify(value, replacer, space) {
    if (Array.isArray(replacer)) return stringify(value, replacer, space);
    if (typeof replacer === "function") return stringifyExactly(value, replacer, space);
    if (host.hasLongNumbers) return stringifyExactly(value, null, space);
    try {
      return stringify(value, null, space);
    } catch (error) {
      if (!/bigint/i.test(error?.message)) throw error;
      return stringifyExactly(value, null, space);
    }
  },
});
