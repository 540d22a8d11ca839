// The workspace's form holds only what was edited, so that it can overwrite nothing else.
import { writeJson } from "../../api/json";
import type { Guardrail, Workspace } from "../../api/types";
import { ACTION_CLASSES } from "../../lib/autonomy";
import { typedList, typedNumber } from "../../lib/typed";

/** The settings as the form's fields hold them. */
export interface Settings {
  monthly_usd: string;
  judge_model: string;
  commit_credit: boolean;
  guardrails: Guardrail[];
  [ofClass: `${"autonomy" | "approvers"}.${string}`]: string;
}

export type Name = keyof Settings;

/** `from` is what the field held when the edit began. */
export type Edits = { [N in Name]?: { from: Settings[N]; to: Settings[N] } };

export function settingsOf(workspace: Workspace): Settings {
  const { monthly_usd, judge_model, commit_credit, guardrails, autonomy, approvers } = workspace;
  const settings: Settings = {
    monthly_usd: String(monthly_usd ?? ""),
    judge_model,
    commit_credit,
    guardrails,
  };
  for (const { name } of ACTION_CLASSES) {
    settings[`autonomy.${name}`] = autonomy?.[name] ?? "auto";
    settings[`approvers.${name}`] = [approvers?.[name] ?? []].flat().join(", ");
  }
  return settings;
}

const isSame = (one: unknown, other: unknown) => writeJson(one) === writeJson(other);
const namesOf = (edits: Edits) => Object.keys(edits) as Name[];

export function withEdit(edits: Edits, name: Name, from: unknown, to: unknown): Edits {
  const next: Edits = { ...edits, [name]: { from, to } };
  if (isSame(from, to)) delete next[name];
  return next;
}

export function edited(settings: Settings, edits: Edits): Settings {
  return { ...settings, ...Object.fromEntries(namesOf(edits).map((one) => [one, edits[one]?.to])) };
}

/** The edited settings that somebody else has meanwhile set to something else. */
export function clashes(edits: Edits, workspace: Workspace): Name[] {
  const now = settingsOf(workspace);
  return namesOf(edits).filter(
    (name) => !isSame(now[name], edits[name]?.from) && !isSame(now[name], edits[name]?.to),
  );
}

/** The body of a PATCH. It replaces a setting whole, so the other classes come from `workspace`. */
export function changesTo(workspace: Workspace, edits: Edits): Record<string, unknown> {
  const settings = edited(settingsOf(workspace), edits);
  const byClass = (setting: "autonomy" | "approvers", read: (text: string) => unknown) =>
    Object.fromEntries(
      ACTION_CLASSES.map(({ name }) => [name, read(settings[`${setting}.${name}`] ?? "")]),
    );
  const all = {
    monthly_usd: typedNumber(settings.monthly_usd) ?? null,
    judge_model: settings.judge_model,
    commit_credit: settings.commit_credit,
    guardrails: settings.guardrails,
    autonomy: byClass("autonomy", (level) => (level === "auto" ? undefined : level)),
    approvers: byClass("approvers", typedList),
  };
  const changed = namesOf(edits).map((name) => name.split(".")[0]);
  return Object.fromEntries(Object.entries(all).filter(([name]) => changed.includes(name)));
}
