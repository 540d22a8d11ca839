// `console`, whose lines go to the transcript.
/* global host */

// A little more than a line of the log holds.
const LONGEST = 9000;
const quote = JSON.stringify;

/** As JSON, where that can say it, and otherwise as JavaScript would write it. */
host.show = (whole, quotesText = false) => {
  if (typeof whole === "string" && !quotesText) return whole;
  let out = "";
  const open = [];

  function list(start, items, end, write) {
    out += start;
    let isFirst = true;
    for (const item of items) {
      if (out.length > LONGEST) return;
      if (!isFirst) out += ",";
      isFirst = false;
      write(item);
    }
    out += end;
  }

  function members(value) {
    if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) {
      list("[", value, "]", write);
    } else if (value instanceof Map || value instanceof Set) {
      list(value instanceof Map ? "Map [" : "Set [", value, "]", write);
    } else {
      list("{", Object.keys(value), "}", (key) => {
        out += `${quote(key)}:`;
        write(value[key]);
      });
    }
  }

  function write(value) {
    if (typeof value === "string") out += quote(value.slice(0, LONGEST));
    else if (typeof value === "function") out += `[Function ${value.name || "(anonymous)"}]`;
    else if (typeof value !== "object" || value === null) out += String(value);
    else if (value instanceof Date) {
      const text = value.toJSON() ?? "Invalid Date";
      out += open.length > 0 ? quote(text) : text;
    } else if (value instanceof Promise) out += "[Promise]";
    else if ([Error, RegExp, module.exports].some((kind) => value instanceof kind)) {
      out += String(value);
    } else if (open.includes(value)) out += "[Circular]";
    else if (open.length > 64) out += "…";
    else {
      open.push(value);
      members(value);
      open.pop();
    }
  }

  write(whole);
  return out;
};

function formatLine([first, ...rest]) {
  if (typeof first === "string" && rest.length > 0) {
    first = first.replace(/%[%sdifoOjc]/g, (mark) => {
      if (mark === "%%") return "%";
      if (rest.length === 0) return mark;
      const value = rest.shift();
      if (mark === "%c") return "";
      if (mark === "%s" || typeof value === "bigint") return host.show(value);
      if (mark === "%i") return parseInt(value);
      if (mark === "%f") return parseFloat(value);
      return mark === "%d" ? Number(value) : host.show(value, true);
    });
  }
  return [first, ...rest].map((value) => host.show(value)).join(" ");
}

function log(...values) {
  if (host.admitsLine()) host.log(values.length > 0 ? formatLine(values) : "");
}

host.define(globalThis, { console: { log, info: log, warn: log, error: log, debug: log } });
