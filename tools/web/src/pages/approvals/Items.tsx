import { useMemo, useState } from "preact/hooks";
import { writeJson } from "../../api/json";
import { count } from "../../lib/format";
import { SearchBox, Toggle } from "../../ui/fields";
import { RangePager } from "../../ui/RangePager";
import { Tag } from "../../ui/Status";
import { Fields, MOST_SHOWN_AT_ONCE } from "./Fields";
import type { Drafting } from "./useDraft";

const MOST_ON_A_PAGE = 20;
/** A list of no more than this needs no search. */
const FEW = 5;

interface Props {
  /** Set if the reader may change the action. */
  drafting?: Drafting;
  mayDrop?: boolean;
}

function Item({ of, index, drafting, mayDrop }: Props & { of: unknown; index: number }) {
  const isDropped = drafting?.draft.drop.includes(index) ?? false;
  return (
    <li class={isDropped ? "item is-dropped" : "item"}>
      <div class="item-head">
        <span class="muted small">Item {count(index + 1)}</span>
        {isDropped && <Tag tone="bad">Dropped</Tag>}
        {drafting && mayDrop && (
          <label class="toggle small">
            <input
              type="checkbox"
              aria-label={`Drop item ${index + 1}`}
              checked={isDropped}
              onChange={(event) => drafting.drop(index, event.currentTarget.checked)}
            />
            Drop
          </label>
        )}
      </div>
      <Fields of={of} isCut={false} path={[index]} drafting={isDropped ? undefined : drafting} />
    </li>
  );
}

/** The items of an `each`, a page at a time. An item keeps its number through a search. */
export function Items({ of: items, drafting, mayDrop }: Props & { of: unknown[] }) {
  const [search, setSearch] = useState("");
  const [position, setPosition] = useState(0);
  const [isOnlyMine, setOnlyMine] = useState(false);
  const texts = useMemo(() => items.map((item) => writeJson(item).toLowerCase()), [items]);
  const { edits = [], drop = [] } = drafting?.draft ?? {};
  const mine = new Set([...drop, ...edits.map(([[index]]) => index)]);
  // The texts are JSON, in which a quote or a backslash is escaped.
  const wanted = JSON.stringify(search.trim().toLowerCase()).slice(1, -1);
  const found = [...texts.keys()].filter(
    (index) => texts[index]?.includes(wanted) && (!isOnlyMine || !drafting || mine.has(index)),
  );
  const average = texts.reduce((sum, text) => sum + text.length, 0) / (texts.length || 1);
  const size = Math.max(1, Math.min(MOST_ON_A_PAGE, Math.floor(MOST_SHOWN_AT_ONCE / average)));
  const first = Math.max(0, Math.min(position, found.length - size));
  return (
    <>
      {items.length > FEW && (
        <div class="row">
          <SearchBox
            label="Find an item"
            value={search}
            onChange={(text) => {
              setSearch(text);
              setPosition(0);
            }}
          />
          {drafting && (mayDrop || drafting.rules.length > 0) && (
            <Toggle label="Only my changes" checked={isOnlyMine} onChange={setOnlyMine} />
          )}
        </div>
      )}
      <ol class="items" aria-label="Items">
        {found.slice(first, first + size).map((index) => (
          <Item key={index} of={items[index]} index={index} drafting={drafting} mayDrop={mayDrop} />
        ))}
      </ol>
      {found.length < items.length && (
        <p class="muted small">
          Found {count(found.length)} of {count(items.length)}. The decision is about all of them.
        </p>
      )}
      <RangePager of="items" first={first} size={size} total={found.length} onMove={setPosition} />
    </>
  );
}
