import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CirclePause,
  CircleQuestionMark,
  CircleX,
  Clock,
  Flag,
  Hand,
  LoaderCircle,
  type LucideIcon,
  Moon,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { words } from "../lib/format";

export type Tone = "good" | "bad" | "warn" | "busy" | "muted";

const LOOKS: [Tone, LucideIcon, string][] = [
  ["good", CircleCheck, "succeeded approved started delivered acted finished"],
  ["good", CircleDot, "active ready serving"],
  ["good", Flag, "goal_met"],
  ["bad", CircleX, "failed rejected bad_signature bad_body unreachable faulty failing poll_failed"],
  ["warn", Hand, "awaiting_approval"],
  ["warn", CircleQuestionMark, "asked unfinished"],
  ["warn", Clock, "pending waiting draining held"],
  ["busy", LoaderCircle, "running pending_cancel deciding reading calling"],
  ["muted", Ban, "cancelled expired"],
  ["muted", CircleMinus, "skipped filtered duplicate debounced"],
  ["muted", CirclePause, "paused drained safe"],
  ["muted", Moon, "quiet"],
];

const LABELS: Record<string, string> = {
  goal_met: "Stopped: goal met",
  pending_cancel: "Cancelling",
  failing: "Check failed",
  poll_failed: "Poll failed",
};

export function lookOf(status: string): { tone: Tone; Icon: LucideIcon; label: string } {
  const [tone, Icon] = LOOKS.find(([, , names]) => names.split(" ").includes(status)) ?? [
    "muted",
    CircleDashed,
  ];
  return { tone, Icon, label: LABELS[status] ?? words(status) };
}

/** The state of anything, in one vocabulary of icons. Colour is never the only sign. */
export function Status({ of, isBare }: { of: string; isBare?: boolean }) {
  const { tone, Icon, label } = lookOf(of);
  return (
    <span class="status" title={isBare ? label : undefined}>
      <Icon class={tone} />
      <span class={isBare ? "unseen" : undefined}>{label}</span>
    </span>
  );
}

export function Tag({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`tag ${tone ? `is-${tone}` : ""}`}>{children}</span>;
}

const CLASS_TONES: Record<string, Tone> = { write: "warn", destructive: "bad", payment: "bad" };

export function ClassTag({ of }: { of: string }) {
  return <Tag tone={CLASS_TONES[of]}>{words(of)}</Tag>;
}
