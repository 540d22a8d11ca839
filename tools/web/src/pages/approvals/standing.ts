// Who may decide an approval. The server is what enforces it.
import type { Approval, Session } from "../../api/types";
import { hasRole } from "../../lib/session";

/** Whoever decides must be in each of these lists. */
export function approverLists({ approvers, escalate, workspace_approvers }: Approval): string[][] {
  const own = approvers.length && escalate?.escalated ? [...approvers, ...escalate.to] : approvers;
  return [own, ...Object.values(workspace_approvers)].filter((one) => one.length);
}

/** Somebody who is `excluded` may still reject. Who `has_approved` may also change the action. */
export type Standing = "outsider" | "excluded" | "has_approved" | "approver";

export function standingOf(session: Session, approval: Approval): Standing {
  const isMe = (email: string) => email.toLowerCase() === session.member.email.toLowerCase();
  const fits = (approver: string) =>
    approver.startsWith("role:")
      ? hasRole(session, approver.slice("role:".length))
      : isMe(approver);
  if (!hasRole(session, "member") || !approverLists(approval).every((list) => list.some(fits)))
    return "outsider";
  if (approval.excluded.includes(session.member.id)) return "excluded";
  return approval.approvals.some(({ by }) => isMe(by)) ? "has_approved" : "approver";
}
