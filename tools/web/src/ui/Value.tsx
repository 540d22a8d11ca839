import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { writeJson } from "../api/json";
import { filesIn } from "../lib/files";
import { count, revealHidden, shorten } from "../lib/format";
import { CopyButton } from "./Copy";
import { FileLinks } from "./Files";

const FIRST_SHOWN = 3000;
const MOST_COLOURED = 40_000;
const MOST_IN_A_ROW = 120;
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*":?|-?\d[\d.e+-]*|true|false|null)/;

function coloured(json: string): ComponentChildren {
  return json.split(TOKEN).map((part, index) => {
    if (index % 2 === 0) return part;
    const kind = part.endsWith(":") ? "key" : part.startsWith('"') ? "string" : "literal";
    return (
      <span key={index} class={`json-${kind}`}>
        {part}
      </span>
    );
  });
}

interface Shown {
  of: unknown;
  /** It shows in full from the first. */
  isOpen?: boolean;
  /** It is only the start of a value, so it is neither opened nor copied. */
  isStart?: boolean;
}

/** Any value from outside: text as it is, the rest as JSON. A long one opens on request. */
export function Value({ of, isOpen = false, isStart = false }: Shown) {
  const [isWhole, setWhole] = useState(isOpen);
  const isText = typeof of === "string";
  const text = useMemo(() => (isText ? of : writeJson(of, 2)), [of, isText]);
  const files = useMemo(() => filesIn(of), [of]);
  const shown = revealHidden(isWhole ? text : text.slice(0, FIRST_SHOWN));
  return (
    <div class="value">
      <pre>{isText || shown.length > MOST_COLOURED ? shown : coloured(shown)}</pre>
      {!isStart && <CopyButton text={text} label="Copy" />}
      {!isWhole && !isStart && text.length > FIRST_SHOWN && (
        <button type="button" class="value-more" onClick={() => setWhole(true)}>
          Show all {count(text.length)} characters
        </button>
      )}
      <FileLinks files={files} />
    </div>
  );
}

/** A value as JSON in a line or two of a table. A longer one opens on request. */
export function ShortValue({ of }: { of: unknown }) {
  const text = writeJson(of);
  const line = <code class="prose">{revealHidden(shorten(text, MOST_IN_A_ROW))}</code>;
  if (text.length <= MOST_IN_A_ROW) return line;
  return <Fold summary={line}>{() => <Value of={of} />}</Fold>;
}

/** A collapsible section, whose content is rendered only while it is open. */
export function Fold({
  summary,
  look = "fold",
  children,
}: {
  summary: ComponentChildren;
  look?: string;
  children: () => ComponentChildren;
}) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class={look} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight class="chevron" />
        {summary}
      </summary>
      {isOpen && <div class="fold-body stack">{children()}</div>}
    </details>
  );
}
