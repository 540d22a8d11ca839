// The parts of net/gateway/openapi.yaml that several pages read. Enums may grow, so most are text.

export interface PageOf<T> {
  items: T[];
  next_cursor: string | null;
}

export interface Finding {
  path: string;
  message: string;
  line?: number | null;
}

export interface Saved {
  name: string;
  version: number;
  created_at: string;
  updated_at: string;
  warnings?: Finding[];
  /** Why its stored definition is no longer valid. */
  fault?: string | null;
}

export type Role = "viewer" | "member" | "admin" | "owner";

export interface Member {
  id: string;
  name: string;
  email: string;
  role: Role;
  operator?: boolean;
  slack_user_id?: string | null;
}

export interface Session {
  member: Member;
  workspace: { name: string };
  is_operator: boolean;
}

export interface InputSpec {
  type?: string;
  required?: boolean;
  default?: unknown;
}

export interface Autopilot {
  tell_me_when: string;
  ask_me_before?: string;
  done_when?: string;
  listen_in_chat?: boolean;
  keep_notes?: boolean;
}

export interface Stimulus {
  type?: string;
  inputs?: Record<string, InputSpec>;
  cron?: string;
  timezone?: string;
  every?: string;
  interval?: string;
  autopilot?: Autopilot;
  filter?: string;
  connector?: string;
  sender?: string;
}

export interface Guardrail {
  rule: string;
  match?: string | boolean;
  scope?: Record<string, string>;
}

export interface Definition {
  name: string;
  title: string;
  description?: string;
  stimulus: Stimulus;
  steps?: unknown[];
  prompt?: string;
  model?: string;
  guardrails?: Guardrail[];
  budget?: { cost_usd?: number };
}

export interface Automation extends Definition, Saved {
  id: string;
  state: string;
  next_run_at: string | null;
  last_run: RunSummary | null;
  last_check?: Pick<Check, "id" | "outcome" | "reason" | "created_at"> | null;
  created_by: string;
  stats: {
    cost_usd: number;
    runs: number;
    success_rate: number | null;
    quiet_checks: number;
    failed_checks?: number;
  };
}

export interface Version {
  version: number;
  created_at: string;
  created_by: string;
  definition: Definition;
}

export interface Delivery {
  id: string;
  type: string;
  time: string;
  outcome: string;
  reason: string | null;
  run_id: string | null;
  event: string | null;
  replayable: boolean;
  payload?: unknown;
  headers?: Record<string, string> | null;
  query?: Record<string, unknown> | null;
}

export interface RunSummary {
  id: string;
  automation: string | null;
  version: number;
  title: string;
  status: string;
  trigger: { type: string; time: string; event: string | null } & Pick<
    Delivery,
    "headers" | "query"
  >;
  error: { cause: string; message: string; step: string | null } | null;
  cost_usd: number;
  warning_count: number;
  dry_run: boolean;
  thread_id: string | null;
  retry_of: string | null;
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
}

export interface StepState {
  id: string;
  status: string;
  attempts: number;
  output: unknown;
  error: string | null;
  reason?: string | null;
  errors?: unknown[] | null;
  approval?: { status: string; decided_by: string | null; comment: string | null } | null;
  outcome_unknown?: boolean;
  cost_usd: number;
  started_at: string | null;
  ended_at: string | null;
}

export interface Run extends RunSummary {
  stimulus: unknown;
  output: { format: string; value: unknown } | null;
  steps: StepState[];
  warnings: { step: string | null; message: string }[];
}

export interface Entry {
  seq: number;
  time: string;
  type: string;
  step: string | null;
  text?: string;
  [field: string]: unknown;
}

export interface Approval {
  id: string;
  run_id: string;
  automation: string | null;
  run_title: string;
  step: string;
  status: string;
  kind: string;
  message: string;
  action: Record<string, unknown>;
  approvers: string[];
  /** By class. Whoever decides must be in each of these lists too. */
  workspace_approvers: Record<string, string[]>;
  created_at: string;
  expires_at: string | null;
  decided_by: string | null;
  decided_at: string | null;
  skipped: boolean;
  comment: string | null;
}

export interface Check {
  id: string;
  automation: string;
  outcome: string;
  summary: string;
  findings: unknown;
  question: string | null;
  answer: string | null;
  done: boolean;
  run_id: string | null;
  reason: string | null;
  cost_usd: number;
  created_at: string;
  ended_at: string | null;
}

export interface WatcherMessage extends Check {
  text: string;
  author: string;
  busy: boolean;
  reply: string | null;
}

export interface Thread {
  id: string;
  title: string;
  automation: string | null;
  created_by: string;
  shared: boolean;
  archived: boolean;
  status: string;
  last_run_id: string | null;
  pull_requests: string[];
  cost_usd: number;
  updated_at: string;
}

export interface Workspace {
  name: string;
  guardrails: Guardrail[];
  judge_model: string;
  monthly_usd: number | null;
  credits_usd: number | null;
  commit_credit: boolean;
  autonomy?: Partial<Record<string, string>> | null;
  approvers?: Partial<Record<string, string | string[]>> | null;
  month_usd: number;
  fault?: string | null;
}
