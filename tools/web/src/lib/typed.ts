/** A number as people type one. Anything else stays text, so that the server says what is wrong. */
export function typedNumber(text: string): number | string | undefined {
  const bare = text.trim().replace(/^\$\s*/, "");
  if (!bare) return undefined;
  return /^-?(\d+\.?\d*|\.\d+)$/.test(bare) ? Number(bare) : text;
}

export function typedList(text: string): string[] | undefined {
  const items = text.split(/[\s,]+/).filter(Boolean);
  return items.length ? items : undefined;
}
