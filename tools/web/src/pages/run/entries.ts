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
  FlaskConical,
  Hand,
  Hourglass,
  type LucideIcon,
  MessageSquare,
  Play,
  RotateCcw,
  Scissors,
  ShieldCheck,
  ShieldX,
  TriangleAlert,
  Wrench,
} from "lucide-preact";
import { asText, isObject } from "../../api/json";
import type { Entry } from "../../api/types";
import { dollars, moment, shorten, words } from "../../lib/format";
import { lookOf, type Tone } from "../../ui/Status";
import { actionTitle } from "../approvals/Action";
import { outcomeOf } from "../approvals/Outcome";

export interface EntryLine {
  icon: LucideIcon;
  tone?: Tone;
  label: string;
  detail: string;
}

const join = (...parts: unknown[]) => parts.map(asText).filter(Boolean).join(" · ");
const when = (time: unknown) => (typeof time === "string" ? moment(time) : null);
const titleOf = (action: unknown) => (isObject(action) ? actionTitle(action) : "");

function line(icon: LucideIcon, label: string, detail: unknown = "", tone?: Tone): EntryLine {
  return { icon, label, tone, detail: shorten(asText(detail), 240) };
}

function ending(subject: string, { status, error, reason }: Entry, otherwise?: unknown): EntryLine {
  const { Icon, tone, label } = lookOf(asText(status));
  const why = isObject(error) ? error.message : (error ?? reason);
  return line(Icon, subject ? `${subject} ${label.toLowerCase()}` : label, why ?? otherwise, tone);
}

function tokens(usage: unknown): string {
  if (!isObject(usage)) return "";
  return Object.entries(usage)
    .filter(([, amount]) => amount)
    .map(([name, amount]) => `${asText(amount)} ${name.replaceAll("_", " ")}`)
    .join(", ");
}

const LINES: Partial<Record<string, (entry: Entry) => EntryLine>> = {
  run_queued: (entry) => line(Hourglass, "Queued", entry.reason),
  run_started: () => line(Play, "Run started"),
  run_finished: (entry) => ending("Run", entry),
  step_started: () => line(CircleDot, "Step started"),
  step_finished: (entry) =>
    ending("Step", entry, entry.reused ? "reused from the earlier run" : ""),
  prompt: (entry) =>
    line(MessageSquare, entry.role === "system" ? "Instructions" : "Prompt", entry.text),
  reasoning: (entry) => line(Brain, "Reasoning", entry.text),
  answer: () => line(Bot, "Answer", "", "busy"),
  tool_call: (entry) =>
    line(
      Wrench,
      "Tool call",
      join(
        [entry.connector, entry.tool].filter(Boolean).map(asText).join(".") || entry.name,
        entry.arguments,
      ),
    ),
  tool_result: (entry) => ending("Tool", entry, entry.output),
  call: (entry) =>
    line(
      ArrowUpRight,
      "Call",
      join(
        titleOf(entry.request),
        Number(entry.attempt) > 1 ? `attempt ${asText(entry.attempt)}` : null,
      ),
    ),
  result: (entry) =>
    line(
      ArrowDownLeft,
      "Result",
      entry.error ??
        entry.status ??
        (entry.exit_code === undefined ? "" : `exit code ${asText(entry.exit_code)}`),
      entry.error || entry.is_error ? "bad" : undefined,
    ),
  retry: (entry) => line(RotateCcw, "Will retry", join(entry.reason, when(entry.at)), "warn"),
  trimmed: (entry) =>
    line(Scissors, "Trimmed", `${asText(entry.messages)} messages left the model's window`),
  charge: (entry) =>
    line(
      Coins,
      entry.estimated ? "Estimated charge" : "Charge",
      join(dollars(Number(entry.cost_usd)), entry.model, tokens(entry.usage)),
    ),
  verdict: (entry) =>
    entry.allow
      ? line(ShieldCheck, "Guardrail passed", join(entry.rule, entry.reason))
      : line(ShieldX, "Blocked", join(entry.rule, entry.reason), "bad"),
  rehearsed: (entry) =>
    line(FlaskConical, `Would ${asText(entry.would)}`, join(titleOf(entry.action), entry.reason)),
  warning: (entry) => line(TriangleAlert, "Warning", entry.message, "warn"),
  approval_requested: (entry) => line(Hand, "Approval requested", entry.message, "warn"),
  decision: (entry) =>
    ending("", { ...entry, status: outcomeOf(entry) }, join(entry.decided_by, entry.comment)),
  waiting: (entry) =>
    line(Hourglass, "Waiting", join(entry.event, when(entry.until), entry.reason)),
  event: (entry) => line(Bell, "Event", join(entry.name, entry.reason)),
  cancel_requested: (entry) => line(Ban, "Cancel requested", entry.reason),
};

export function lineOf(entry: Entry): EntryLine {
  return LINES[entry.type]?.(entry) ?? line(CircleDot, words(entry.type));
}

const COMMON = ["seq", "time", "type", "step"];

export function fieldsOf(entry: Entry): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(entry).filter(([name, value]) => !COMMON.includes(name) && value !== null),
  );
}
