import type { Automation } from "../api/types";

/** "Active" alone would promise that it works. */
export function stateOf({ state, fault, last_check }: Automation): string {
  if (fault) return "faulty";
  return state === "active" && last_check?.outcome === "failed" ? "failing" : state;
}
