import { TriangleAlert } from "lucide-preact";
import type { RunSummary } from "../../api/types";
import { count, plural } from "../../lib/format";
import { Status, Tag } from "../../ui/Status";

/** A run can succeed although some of its work failed. */
export function RunStatus({ of: { status, warning_count } }: { of: RunSummary }) {
  return (
    <span class="status">
      <Status of={status} />
      {warning_count > 0 && (
        <Tag tone="warn">
          <TriangleAlert />
          <span aria-hidden>{count(warning_count)}</span>
          <span class="unseen">{plural(warning_count, "warning")}</span>
        </Tag>
      )}
    </span>
  );
}
