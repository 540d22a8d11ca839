import type { Automation } from "../api/types";

/** The state to show. "Active" would mislead for an automation that cannot work. */
export function stateOf({ state, fault, last_check, last_poll }: Automation): string {
  if (fault) return "faulty";
  if (state === "active" && last_poll?.error) return "poll_failed";
  return state === "active" && last_check?.outcome === "failed" ? "failing" : state;
}
