import { useRef, useState } from "preact/hooks";
import type { Approval } from "../../api/types";
import { plural } from "../../lib/format";
import { Button } from "../../ui/Button";
import { ApprovalCard } from "./ApprovalCard";

/** A newcomer never pushes a card down, or a tap that was meant for one would approve another. */
export function SteadyCards({ approvals, isOnRun }: { approvals: Approval[]; isOnRun?: boolean }) {
  const seen = useRef<string[]>([]);
  const [, redraw] = useState({});
  const showAll = () => (seen.current = approvals.map(({ id }) => id));
  const firstSeen = () => approvals.findIndex(({ id }) => seen.current.includes(id));
  if (firstSeen() < 0) showAll();
  const held = firstSeen();
  return (
    <>
      {approvals.slice(held).map((one) => (
        <ApprovalCard key={one.id} approval={one} isOnRun={isOnRun} />
      ))}
      {held > 0 && (
        <div class="newcomers">
          <Button
            tone="primary"
            onClick={() => {
              showAll();
              redraw({});
            }}
          >
            Show {plural(held, "more approval")}
          </Button>
        </div>
      )}
    </>
  );
}
