/** A key as the last part of a path of the API. */
export function keyPath(start: string, key: string): string {
  // A browser resolves these, even when they are escaped, and the request would go elsewhere.
  if (key === "." || key === "..") throw new Error(`A browser cannot name the key "${key}".`);
  return `${start}/${encodeURIComponent(key)}`;
}
