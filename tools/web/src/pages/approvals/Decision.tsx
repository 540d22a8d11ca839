import { Check, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, v1 } from "../../api/client";
import type { Approval, Session } from "../../api/types";
import { hasRole, useSession } from "../../lib/session";
import { Button } from "../../ui/Button";
import { toast } from "../../ui/Toasts";

function mayDecide(session: Session, approvers: string[]): boolean {
  const fits = (approver: string) =>
    approver.startsWith("role:")
      ? hasRole(session, approver.slice("role:".length))
      : approver.toLowerCase() === session.member.email.toLowerCase();
  return hasRole(session, "member") && (!approvers.length || approvers.some(fits));
}

const WORDING: Record<string, [yes: string, no: string, consequence: string]> = {
  question: ["Yes", "No", "Yes starts a run."],
  in_doubt: ["Repeat it", "Cancel the run", ""],
  tool_call: ["Approve", "Reject", "If you reject, the agent is told why and goes on."],
};

export function Decision({ approval: { id, kind, approvers } }: { approval: Approval }) {
  const session = useSession();
  const [comment, setComment] = useState("");
  if (!mayDecide(session, approvers))
    return (
      <p class="approval-foot muted">
        Waiting for {approvers.join(" or ") || "a member"} to decide.
      </p>
    );

  const [yes, no, consequence] = WORDING[kind] ?? [
    "Approve",
    "Reject",
    "Rejecting cancels the run.",
  ];
  const decide =
    (verb: "approve" | "reject", options = {}) =>
    async () => {
      await api.post(v1`/approvals/${id}/${verb}`, {
        comment: comment.trim() || undefined,
        ...options,
      });
      toast(kind === "question" ? "Answered." : verb === "approve" ? "Approved." : "Rejected.");
    };
  return (
    <div class="approval-foot">
      <input
        aria-label="Comment"
        placeholder="Add a comment (optional)"
        value={comment}
        onInput={(event) => setComment(event.currentTarget.value)}
      />
      <div class="row decision">
        <span class="muted small grow own-line">{consequence}</span>
        {kind === "tool_call" && (
          <Button tone="quiet" action={decide("reject", { stop: true })}>
            Reject and stop
          </Button>
        )}
        <Button icon={X} action={decide("reject")}>
          {no}
        </Button>
        {kind === "in_doubt" && (
          <Button action={decide("approve", { skip: true })}>Go on without it</Button>
        )}
        <Button tone="primary" icon={Check} action={decide("approve")}>
          {yes}
        </Button>
      </div>
    </div>
  );
}
