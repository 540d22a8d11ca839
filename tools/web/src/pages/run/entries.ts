// How each type of transcript entry reads in one line.
import {
  ArrowDownLeft,
  ArrowUpRight,
  Ban,
  Bell,
  Bot,
  Brain,
  CircleDot,
  Coins,
  CornerDownRight,
  FlaskConical,
  Hand,
  Hourglass,
  type LucideIcon,
  MessageSquare,
  Pencil,
  Play,
  RotateCcw,
  Scissors,
  ShieldCheck,
  ShieldX,
  Siren,
  Split,
  Terminal,
  ThumbsUp,
  TriangleAlert,
  Wrench,
} from "lucide-preact";
import { asText } from "../../api/json";
import type { Entry, EntryOf } from "../../api/types";
import { dollars, moment, shorten, words } from "../../lib/format";
import { lookOf, type Tone } from "../../ui/Status";
import { actionTitle } from "../approvals/Action";
import { countChanges } from "../approvals/MadeChanges";
import { outcomeOf } from "../approvals/Outcome";

export interface EntryLine {
  icon: LucideIcon;
  tone?: Tone;
  label: string;
  detail: string;
}

const join = (...parts: unknown[]) => parts.map(asText).filter(Boolean).join(" · ");

function line(icon: LucideIcon, label: string, detail: unknown = "", tone?: Tone): EntryLine {
  return { icon, label, tone, detail: shorten(asText(detail), 240) };
}

function ending(subject: string, status: string, detail: unknown): EntryLine {
  const { Icon, tone, label } = lookOf(status);
  return line(Icon, subject ? `${subject} ${label.toLowerCase()}` : label, detail, tone);
}

function tokens(usage: EntryOf<"charge">["usage"]): string {
  return Object.entries(usage ?? {})
    .filter(([, amount]) => amount)
    .map(([name, amount]) => `${amount} ${name.replaceAll("_", " ")}`)
    .join(", ");
}

/** A type that the API describes and this table lacks does not compile. */
const LINES: { [Type in Entry["type"]]: (entry: EntryOf<Type>) => EntryLine } = {
  run_queued: ({ reason }) => line(Hourglass, "Queued", reason),
  run_started: () => line(Play, "Run started"),
  run_finished: ({ status, error }) => ending("Run", status, error?.message),
  step_started: () => line(CircleDot, "Step started"),
  step_finished: ({ status, error, reason, reused }) =>
    ending("Step", status, error ?? reason ?? (reused ? "reused from the earlier run" : "")),
  log: ({ text }) => line(Terminal, "Log", text),
  branch_started: ({ branch, steps }) => line(Split, "Branch", join(branch, steps.join(", "))),
  child_started: ({ run_id }) => line(CornerDownRight, "Child run started", run_id),
  prompt: ({ role, text }) =>
    line(MessageSquare, role === "system" ? "Instructions" : "Prompt", text),
  reasoning: ({ text }) => line(Brain, "Reasoning", text),
  answer: () => line(Bot, "Answer", "", "busy"),
  tool_call: (entry) =>
    line(
      Wrench,
      "Tool call",
      join([entry.connector, entry.tool].filter(Boolean).join(".") || entry.name, entry.arguments),
    ),
  tool_result: ({ status, error, reason, output }) =>
    ending("Tool", status, error ?? reason ?? output),
  call: ({ request, attempt }) =>
    line(ArrowUpRight, "Call", join(actionTitle(request), attempt > 1 ? `attempt ${attempt}` : "")),
  result: ({ error, status, exit_code, is_error }) =>
    line(
      ArrowDownLeft,
      "Result",
      error ?? status ?? (exit_code === undefined ? "" : `exit code ${exit_code}`),
      error || is_error ? "bad" : undefined,
    ),
  retry: ({ reason, at }) => line(RotateCcw, "Will retry", join(reason, moment(at)), "warn"),
  trimmed: ({ messages }) =>
    line(Scissors, "Trimmed", `${messages} messages left the model's window`),
  charge: ({ estimated, cost_usd, model, usage }) =>
    line(
      Coins,
      estimated ? "Estimated charge" : "Charge",
      join(dollars(Number(cost_usd)), model, tokens(usage)),
    ),
  verdict: ({ allow, rule, reason }) =>
    allow
      ? line(ShieldCheck, "Guardrail passed", join(rule, reason))
      : line(ShieldX, "Blocked", join(rule, reason), "bad"),
  rehearsed: ({ would, action, reason }) =>
    line(FlaskConical, `Would ${would}`, join(action && actionTitle(action), reason)),
  warning: ({ message }) => line(TriangleAlert, "Warning", message, "warn"),
  approval_requested: ({ message }) => line(Hand, "Approval requested", message, "warn"),
  approval_given: ({ by, missing, comment }) =>
    line(ThumbsUp, "Partly approved", join(by, `${missing} more needed`, comment), "warn"),
  approval_changed: ({ by, edits, dropped }) =>
    line(Pencil, "Action changed", `${by} ${countChanges(edits, dropped)}`, "warn"),
  approval_escalated: ({ to }) => line(Siren, "Escalated", `to ${to.join(" or ")}`, "warn"),
  decision: (entry) => ending("", outcomeOf(entry), join(entry.decided_by, entry.comment)),
  waiting: ({ event, until, reason }) =>
    line(Hourglass, "Waiting", join(event, until && moment(until), reason)),
  event: ({ name, reason }) => line(Bell, "Event", join(name, reason)),
  cancel_requested: ({ reason }) => line(Ban, "Cancel requested", reason),
};

export function lineOf<Type extends Entry["type"]>(entry: EntryOf<Type>): EntryLine {
  // A page that stays open through an upgrade may get a type that it does not know.
  if (!Object.hasOwn(LINES, entry.type)) return line(CircleDot, words(entry.type));
  return LINES[entry.type](entry);
}

const COMMON = ["seq", "time", "type", "step"];

export function fieldsOf(entry: Entry): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(entry).filter(([name, value]) => !COMMON.includes(name) && value !== null),
  );
}
