import { diffLines } from "diff";
import { useMemo } from "preact/hooks";

const MOST_EDITS = 2000;
const LINES_AROUND = 3;

function abridged(unchanged: string): string {
  const lines = unchanged.split(/(?<=\n)/);
  if (lines.length <= 2 * LINES_AROUND + 1) return unchanged;
  return [...lines.slice(0, LINES_AROUND), "…\n", ...lines.slice(-LINES_AROUND)].join("");
}

/** The lines that differ, or all of `after` if there is nothing to compare it with. */
export function Changes({ before, after }: { before?: string; after: string }) {
  const parts = useMemo(() => {
    const changes = before && diffLines(before, after, { maxEditLength: MOST_EDITS });
    if (!changes) return [{ value: after, added: false, removed: false }];
    return changes.map((part) =>
      part.added || part.removed ? part : { ...part, value: abridged(part.value) },
    );
  }, [before, after]);
  return (
    <div class="value">
      <pre class="changes">
        {parts.map(({ value, added, removed }, at) => {
          const Part = added ? "ins" : removed ? "del" : "span";
          return (
            <Part key={at}>{value.replace(/^(?=.)/gm, added ? "+ " : removed ? "- " : "  ")}</Part>
          );
        })}
      </pre>
    </div>
  );
}
