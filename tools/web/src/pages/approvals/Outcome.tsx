import type { Approval, EntryOf } from "../../api/types";
import { kept } from "../../lib/kept";
import { Status } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Fold, Value } from "../../ui/Value";
import { caughtUp, differences, type Draft, draftName } from "./draft";
import { labelOf } from "./paths";

/** The API reports a skipped write as approved, which a reader would take to mean that it ran. */
export function outcomeOf({ status, skipped }: Approval | EntryOf<"decision">): string {
  return skipped ? "skipped" : status;
}

/** What a comment is kept under, until it has been sent. */
export const commentName = (id: string) => `comment ${id}`;

export function unsentComment({ id, comment }: Approval): string {
  const typed = kept<string>(commentName(id))?.trim() ?? "";
  return typed === comment ? "" : typed;
}

/** What the person had typed or dropped when somebody else decided, if anything. */
export function unsentChanges(approval: Approval): Record<string, string> | undefined {
  const draft = kept<Draft>(draftName(approval.id));
  if (!draft) return undefined;
  const { edits, drop, inputs } = differences(caughtUp(draft, approval), approval);
  const all = [
    ...edits.map(([path, typed]) => [labelOf(path), typed] as const),
    ...drop.map((index) => [labelOf([index]), "dropped"] as const),
    ...inputs,
  ];
  return all.length ? Object.fromEntries(all) : undefined;
}

export function Outcome({ approval }: { approval: Approval }) {
  const { status, decided_by, decided_at, comment } = approval;
  const unsent = unsentComment(approval);
  const changes = unsentChanges(approval);
  return (
    <>
      <div class="row" role="status">
        {status === "pending" ? (
          "Its run has been deleted."
        ) : (
          <>
            <Status of={outcomeOf(approval)} />
            <span class="muted">
              {decided_by && `by ${decided_by}, `}
              <Time of={decided_at} />
            </span>
          </>
        )}
      </div>
      {comment && <p class="prose">“{comment}”</p>}
      {unsent && (
        <p class="prose">
          <span class="warn">Your comment was not sent:</span> {unsent}
        </p>
      )}
      {changes && (
        <Fold summary={<span class="warn">Your changes were not sent</span>}>
          {() => <Value of={changes} />}
        </Fold>
      )}
    </>
  );
}
