import type { Saved } from "../api/types";
import { Notice } from "./Notice";
import { Reason } from "./Reason";

/** For a stored definition that is no longer valid, as when its time zone has been abolished. */
export function Fault({ of: { name, fault } }: { of: Pick<Saved, "name" | "fault"> }) {
  if (!fault) return null;
  return (
    <Notice tone="bad" title={`What is stored for ${name} is no longer valid`}>
      <p class="prose">
        <Reason text={fault} />
      </p>
    </Notice>
  );
}
