import {
  CalendarClock,
  ClipboardList,
  MessagesSquare,
  MousePointerClick,
  type LucideIcon,
  Plug,
  Radar,
  Repeat,
  Rss,
  Webhook,
  Zap,
} from "lucide-preact";
import { asText } from "../api/json";
import type { Stimulus } from "../api/types";

export const TRIGGERS = {
  on_demand: { label: "On demand", icon: MousePointerClick, hint: "When you ask" },
  schedule: { label: "Schedule", icon: CalendarClock, hint: "At set times" },
  webhook: { label: "Webhook", icon: Webhook, hint: "When a URL is called" },
  autopilot: { label: "Autopilot", icon: Radar, hint: "It decides when" },
  continuous: { label: "Interval", icon: Repeat, hint: "Again and again" },
  event: { label: "Event", icon: Zap, hint: "From a connector" },
  form: { label: "Form", icon: ClipboardList, hint: "When it is sent" },
  chat: { label: "Chat", icon: MessagesSquare, hint: "For each message" },
  poll: { label: "Poll", icon: Rss, hint: "For each new item" },
  mcp: { label: "MCP", icon: Plug, hint: "When another agent calls a tool" },
} satisfies Record<string, { label: string; icon: LucideIcon; hint: string }>;

export type TriggerKind = keyof typeof TRIGGERS;

export function triggerKind({ type = "on_demand", autopilot }: Stimulus): TriggerKind {
  if (type === "continuous" && autopilot !== undefined) return "autopilot";
  return Object.hasOwn(TRIGGERS, type) ? type : "on_demand";
}

export const triggerOf = (stimulus: Stimulus) => TRIGGERS[triggerKind(stimulus)];

/** The setting that says most about when it runs. */
export function triggerDetail(stimulus: Stimulus): string {
  const period = stimulus.every ?? stimulus.interval;
  if (period) return `every ${asText(period)}`;
  if (stimulus.access) return stimulus.access === "link" ? "by its link" : "for members";
  if (stimulus.tools) return [stimulus.tools].flat().map(asText).join(", ");
  if (stimulus.cron) return `${asText(stimulus.cron)} (${asText(stimulus.timezone ?? "UTC")})`;
  return asText(
    stimulus.autopilot?.tell_me_when ?? stimulus.filter ?? stimulus.connector ?? stimulus.sender,
  );
}
