import { type Query, withQuery } from "../../api/client";
import { LIVE } from "../../api/resource";
import type { Approval } from "../../api/types";
import { Paged } from "../../ui/Paged";
import { SteadyCards } from "./SteadyCards";

/** What a run or an automation waits for, to be decided on its own page. */
export function WaitingApprovals({ filter, isOnRun }: { filter: Query; isOnRun?: boolean }) {
  return (
    <div class="stack waiting-approvals">
      <Paged<Approval>
        path={withQuery("/v1/approvals", { status: "pending", ...filter })}
        every={LIVE}
        limit={3}
        empty={null}
      >
        {(approvals) => <SteadyCards approvals={approvals} isOnRun={isOnRun} />}
      </Paged>
    </div>
  );
}
