import type { Approval } from "../../api/types";
import { Meter } from "../../ui/Page";
import { Time } from "../../ui/Time";

export function morePeople({ quorum, approvals }: Approval): string {
  const missing = quorum - approvals.length;
  return `${missing} more ${missing === 1 ? "person" : "people"}`;
}

/** Who has approved so far, where one yes is not enough. */
export function Quorum({ approval, isPending }: { approval: Approval; isPending: boolean }) {
  const { quorum, approvals } = approval;
  if (quorum === 1) return null;
  return (
    <div class="quorum" role="group" aria-label="Quorum">
      <p>
        <strong>
          {approvals.length} of {quorum} approvals.
        </strong>{" "}
        {isPending &&
          `It does not go on until ${morePeople(approval)} ${quorum - approvals.length === 1 ? "approves" : "approve"}.`}
      </p>
      <Meter label="Approvals against the quorum" value={approvals.length} most={quorum} />
      {approvals.map(({ by, at, comment }) => (
        <p key={by} class="muted prose">
          {by}, <Time of={at} />
          {comment && `: “${comment}”`}
        </p>
      ))}
    </div>
  );
}

export function Escalation({ approval: { escalate } }: { approval: Approval }) {
  if (!escalate) return null;
  const people = escalate.to.join(" or ");
  return (
    <p class="muted small prose">
      {escalate.escalated ? "Escalated" : "Escalates"} <Time of={escalate.at} />: {people} may{" "}
      {escalate.escalated ? "now" : "then"} decide too.
    </p>
  );
}
