import { Check, X } from "lucide-preact";
import { api, v1 } from "../../api/client";
import type { Approval, Session } from "../../api/types";
import { useKeptText } from "../../lib/kept";
import { hasRole, useSession } from "../../lib/session";
import { Button } from "../../ui/Button";
import { commentName } from "./Outcome";

function mayDecide(session: Session, lists: string[][]): boolean {
  const fits = (approver: string) =>
    approver.startsWith("role:")
      ? hasRole(session, approver.slice("role:".length))
      : approver.toLowerCase() === session.member.email.toLowerCase();
  return hasRole(session, "member") && lists.every((approvers) => approvers.some(fits));
}

const WORDING: Record<string, [yes: string, no: string, consequence: string]> = {
  question: ["Yes", "No", "Yes starts a run."],
  in_doubt: ["Repeat it", "Cancel the run", ""],
  tool_call: ["Approve", "Reject", "If you reject, the agent is told why and goes on."],
};

interface Props {
  approval: Approval;
  /** Not all of the action is on the page. */
  isCut: boolean;
  onDecided: (approval: Approval) => void;
}

export function Decision({ approval, isCut, onDecided }: Props) {
  const { id, kind, approvers, workspace_approvers } = approval;
  const lists = [approvers, ...Object.values(workspace_approvers)].filter((one) => one.length);
  const session = useSession();
  const [comment, setComment] = useKeptText(commentName(id));
  if (!mayDecide(session, lists))
    return (
      <p class="not-yours muted">
        Waiting for{" "}
        {[...new Set(lists.map((one) => one.join(" or ")))].join(", who is also ") || "a member"} to
        decide.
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
      const body = { comment: comment.trim() || undefined, ...options };
      onDecided(await api.post<Approval>(v1`/approvals/${id}/${verb}`, body));
      setComment("");
    };
  return (
    <>
      <input
        aria-label="Comment"
        placeholder="Add a comment (optional)"
        value={comment}
        onInput={(event) => setComment(event.currentTarget.value)}
      />
      <div class="row decision">
        <span class="muted small grow own-line">
          {isCut ? "Show all of the action before you let it run." : consequence}
        </span>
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
        <Button tone="primary" icon={Check} disabled={isCut} action={decide("approve")}>
          {yes}
        </Button>
      </div>
    </>
  );
}
