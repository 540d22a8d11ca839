// What the transcript says of each step. The run itself lists only the top-level ones.
import type { ApprovalChange, Entry, StepState } from "../../api/types";

export interface Trace extends StepState {
  /** It began in this run, and so what is inside it has entries too. */
  hasBegun: boolean;
  reused?: boolean;
  logs: string[];
  /** The runs that it, or its agent's tools, started. */
  children: string[];
  branches: string[];
  /** The indexes of its rounds or items that have begun. */
  passes: Set<number>;
  changes: ApprovalChange[];
}

/** By address, such as `loop[3].send`. */
export type Traces = Map<string, Trace>;

export function blankTrace(address: string, time: string | null = null): Trace {
  return {
    id: address,
    status: "running",
    attempts: 0,
    output: null,
    error: null,
    cost_usd: 0,
    started_at: time,
    ended_at: null,
    hasBegun: false,
    logs: [],
    children: [],
    branches: [],
    passes: new Set(),
    changes: [],
  };
}

function take(trace: Trace, entry: Entry, isToolCall: boolean) {
  switch (entry.type) {
    case "step_started":
      trace.hasBegun = true;
      break;
    case "step_finished": {
      const { status, output, output_cut, error = null, reason, reused, time } = entry;
      Object.assign(trace, { status, output, output_cut, error, reason, reused, ended_at: time });
      break;
    }
    case "approval_requested":
      trace.status = "awaiting_approval";
      break;
    case "waiting":
      trace.status = "waiting";
      break;
    case "decision":
      if (!isToolCall && !entry.skipped) trace.approval = entry;
      trace.status = "running";
      break;
    case "call":
      if (!isToolCall) trace.attempts = entry.attempt;
      trace.status = "running";
      break;
    case "charge":
      trace.cost_usd += entry.cost_usd;
      break;
    case "log":
      trace.logs.push(entry.text);
      break;
    case "child_started":
      trace.children.push(entry.run_id);
      break;
    case "branch_started":
      trace.branches.push(entry.branch);
      break;
    case "approval_changed":
      trace.changes.push(entry);
      break;
    default:
      break;
  }
}

const TOOL_CALL = /\[\d+\]$/;
const PASS = /\[(\d+)\]\./g;

export function traceSteps(entries: Entry[]): Traces {
  const traces: Traces = new Map();
  const traceOf = (address: string, time: string) => {
    const trace = traces.get(address) ?? blankTrace(address, time);
    traces.set(address, trace);
    return trace;
  };
  for (const entry of entries) {
    if (!entry.step) continue;
    const address = entry.step.replace(TOOL_CALL, "");
    if (!traces.has(address))
      for (const { 1: pass, index } of address.matchAll(PASS)) {
        const outer = traceOf(address.slice(0, index), entry.time);
        outer.passes.add(Number(pass));
        if (outer.status === "waiting") outer.status = "running";
      }
    take(traceOf(address, entry.time), entry, address !== entry.step);
  }
  return traces;
}
