import { writeJson } from "../../api/json";
import type { ApprovalChange } from "../../api/types";
import { count, plural, revealHidden } from "../../lib/format";
import { Time } from "../../ui/Time";
import { Fold, Value } from "../../ui/Value";
import { indexAfter } from "./draft";
import { Fields } from "./Fields";
import { labelOf, parsePath } from "./paths";

/** Of each change's edits, and of its dropped items. The rest are behind a fold. */
const MOST_LISTED = 10;
/** Characters. A longer value shows its start, and opens on request. */
const LONG = 3000;

/** Such as "changed 2 values and dropped 1 item". */
export function countChanges(edits: unknown[], dropped: unknown[]): string {
  return [
    edits.length && `changed ${plural(edits.length, "value")}`,
    dropped.length && `dropped ${plural(dropped.length, "item")}`,
  ]
    .filter(Boolean)
    .join(" and ");
}

/** An item is called by the number that it has now, after the drops of `since`. */
function placeOf(path: string, since: ApprovalChange[]): string {
  const [first = "", ...rest] = parsePath(path);
  const start = typeof first === "number" ? indexAfter(since, first) : first;
  return revealHidden(labelOf([start ?? "A dropped item", ...rest]));
}

function Part({ label, of }: { label: string; of: unknown }) {
  return (
    <div class="change-part">
      <span class="muted small">{label}</span>
      <div>
        {writeJson(of).length > LONG ? <Value of={of} /> : <Fields of={of} isCut={false} />}
      </div>
    </div>
  );
}

function Change({ of: change, since }: { of: ApprovalChange; since: ApprovalChange[] }) {
  const { by, at, edits, dropped } = change;
  return (
    <div class="inset">
      <p>
        <strong>{by}</strong> {countChanges(edits, dropped)},{" "}
        <span class="muted">
          <Time of={at} />
        </span>
      </p>
      {edits.slice(0, MOST_LISTED).map(({ path, from, to }) => (
        <div key={path}>
          <code class="json-key prose">{placeOf(path, since)}</code>
          <Part label="From" of={from} />
          <Part label="To" of={to} />
        </div>
      ))}
      {dropped.slice(0, MOST_LISTED).map(({ index, item }) => (
        <Part key={index} label="Dropped" of={item} />
      ))}
      {Math.max(edits.length, dropped.length) > MOST_LISTED && (
        <Fold summary={`All ${count(edits.length + dropped.length)}`}>
          {() => <Value of={{ edits, dropped }} />}
        </Fold>
      )}
    </div>
  );
}

/** What approvers have changed in an action, oldest first. */
export function MadeChanges({ of: changes }: { of: ApprovalChange[] }) {
  return (
    <div class="stack made-changes" role="group" aria-label="Changes">
      {changes.map((change, at) => (
        <Change key={at} of={change} since={changes.slice(at)} />
      ))}
    </div>
  );
}
