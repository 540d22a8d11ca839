import { Check, X } from "lucide-preact";
import { api, hasStatus, v1 } from "../../api/client";
import type { Approval } from "../../api/types";
import { useKeptText } from "../../lib/kept";
import { Button } from "../../ui/Button";
import { DiagnosticList, Notice } from "../../ui/Notice";
import { type Fault, requestOf } from "./draft";
import { countChanges } from "./MadeChanges";
import { commentName } from "./Outcome";
import { labelOf } from "./paths";
import { morePeople } from "./Progress";
import { approverLists, type Standing } from "./standing";
import { type Drafting, placeFaults } from "./useDraft";

type Wording = [yes: string, no: string, consequence: string];

const WORDING: Record<string, Wording> = {
  question: ["Yes", "No", "Yes starts a run."],
  in_doubt: ["Repeat it", "Cancel the run", ""],
  tool_call: ["Approve", "Reject", "If you reject, the agent is told why and goes on."],
};

const CONSEQUENCES = {
  cancel: "Rejecting cancels the run.",
  continue: "If you reject, this step is skipped and the run goes on.",
};

export function NotYours({ approval }: { approval: Approval }) {
  const people = new Set(approverLists(approval).map((one) => one.join(" or ")));
  return (
    <p class="not-yours muted">
      Waiting for {[...people].join(", who is also ") || "a member"} to decide.
    </p>
  );
}

function Faults({ of: faults }: { of: Fault[] }) {
  if (!faults.length) return null;
  const listed = faults.map(({ at = "", message }) => ({
    path: typeof at === "string" ? at : labelOf(at),
    message,
  }));
  return (
    <Notice tone="bad" title="Not approved, and nothing was changed">
      <DiagnosticList of={listed} />
    </Notice>
  );
}

interface Props {
  approval: Approval;
  standing: Standing;
  drafting: Drafting;
  /** Not all of the action is on the page. */
  isCut: boolean;
  /** Gets the approval as the server has it after a decision, or after refusing one. */
  onNews: (approval: Approval) => void;
}

/** What the person should know before they say yes, or why they cannot. */
function Remarks({ approval, standing, drafting }: Omit<Props, "isCut" | "onNews">) {
  const { edits, drop, inputs } = drafting.unsent;
  const changed = countChanges(edits, drop);
  const startsAgain = approval.approvals.length > 0 && (changed || inputs.length > 0);
  if (standing === "excluded")
    return (
      <p>
        Somebody else must approve, since you started this run or saved its automation. You can
        still reject it.
      </p>
    );
  return (
    <>
      {drafting.isOutdated && (
        <Notice
          tone="warn"
          title="Somebody has changed this while you had it open"
          actions={
            <Button isGuarded onClick={drafting.acknowledge}>
              I have read it again
            </Button>
          }
        />
      )}
      {standing === "has_approved" && (
        <p role="status">You have approved. It still waits for {morePeople(approval)}.</p>
      )}
      {(changed || startsAgain) && (
        <div class="row">
          <p class="grow">
            {changed && `You have ${changed}. `}
            {startsAgain && "Approving with a change starts the count again."}
          </p>
          <Button tone="quiet" onClick={() => drafting.reset()}>
            Undo all
          </Button>
        </div>
      )}
      <Faults of={drafting.faults} />
    </>
  );
}

export function Decision({ isCut, onNews, ...props }: Props) {
  const { approval, standing, drafting } = props;
  const { id, kind, revision } = approval;
  const [comment, setComment] = useKeptText(commentName(id));
  const [yes, no, consequence] = WORDING[kind] ?? [
    "Approve",
    "Reject",
    CONSEQUENCES[approval.on_reject],
  ];
  const send = async (verb: "approve" | "reject", options = {}) => {
    try {
      const body = { comment: comment.trim() || undefined, ...options };
      const after = await api.post<Approval>(v1`/approvals/${id}/${verb}`, body);
      onNews(after);
      drafting.reset(after);
      setComment("");
    } catch (error) {
      if (hasStatus(error, 422) && error.diagnostics.length)
        return drafting.setFaults(placeFaults(error.diagnostics, drafting.unsent));
      if (!hasStatus(error, 409)) throw error;
      const now = await api.get<Approval>(v1`/approvals/${id}`);
      onNews(now);
      // The card itself tells of a change.
      if (now.status !== "pending" || now.revision === revision) throw error;
    }
  };
  const approve = async () => {
    const { body, faults } = requestOf(drafting.draft, approval);
    drafting.setFaults(faults);
    if (!faults.length) await send("approve", { ...body, revision });
  };
  const { edits, drop, inputs } = drafting.unsent;
  const changesAction = edits.length + drop.length > 0;
  const addsNothing = standing === "has_approved" && !changesAction && !inputs.length;
  const isExcluded = standing === "excluded";
  return (
    <>
      <Remarks {...props} />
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
          <Button tone="quiet" action={() => send("reject", { stop: true })}>
            Reject and stop
          </Button>
        )}
        <Button icon={X} action={() => send("reject")}>
          {no}
        </Button>
        {kind === "in_doubt" && (
          <Button disabled={isExcluded} action={() => send("approve", { skip: true, revision })}>
            Go on without it
          </Button>
        )}
        <Button
          tone="primary"
          icon={Check}
          disabled={isCut || isExcluded || addsNothing || drafting.isOutdated}
          action={approve}
        >
          {changesAction ? `${yes} with changes` : yes}
        </Button>
      </div>
    </>
  );
}
