// Short names for the API's types, which the build generates from net/gateway/openapi.yaml.
// A newer server may send enum values that these lack, so whatever switches on one has a fallback.
import type { components, operations } from "reeve-openapi";

type Schemas = components["schemas"];
type BodyOf<Response extends { content: { "application/json": unknown } }> =
  Response["content"]["application/json"];

export type PageOf<T> = Omit<Schemas["Page"], "items"> & { items: T[] };

export type Actor = Schemas["Actor"];
export type Approval = Schemas["Approval"];
export type ApprovalChange = Schemas["ApprovalChange"];
export type AuditEntry = Schemas["AuditEntry"];
export type Automation = Schemas["Automation"];
export type Autopilot = Schemas["Autopilot"];
export type Check = Schemas["Check"];
export type ClusterNode = Schemas["Node"];
export type Connector = Schemas["Connector"];
export type Cut = Schemas["Cut"];
export type Definition = Schemas["AutomationDefinition"];
export type Delivery = Schemas["Delivery"];
export type Dispatch = Schemas["Dispatch"];
export type Entry = Schemas["TranscriptEntry"];
export type FilterResult = Schemas["FilterResult"];
export type Guardrail = Schemas["Guardrail"];
export type InspectedActor = Schemas["InspectedActor"];
export type Key = Schemas["Key"];
export type FileValue = Schemas["FileValue"];
export type LibraryFile = Schemas["File"];
export type LiveText = Schemas["LiveText"];
export type Member = Schemas["Member"];
export type Model = Schemas["Model"];
export type NewKey = Schemas["NewKey"];
export type NewMember = Schemas["NewMember"];
export type Note = Schemas["Note"];
export type OnceKey = Schemas["OnceKey"];
export type OutboxMessage = Schemas["Letter"];
export type Polling = Schemas["Polling"];
export type Preset = Schemas["Preset"];
export type Preview = Schemas["Preview"];
export type Run = Schemas["Run"];
export type RunSummary = Schemas["RunSummary"];
export type Saved = Schemas["Saved"];
export type Secret = Schemas["Secret"];
export type Shard = Schemas["Shard"];
export type StateEntry = Schemas["StateEntry"];
export type Step = Schemas["Step"];
export type StepState = Schemas["StepState"];
export type Stimulus = Schemas["Stimulus"];
export type Subscription = Schemas["Subscription"];
export type Thread = Schemas["Thread"];
export type ThreadMessage = Schemas["ThreadMessage"];
export type Timer = Schemas["Timer"];
export type Tool = Schemas["Tool"];
export type TracedMessage = Schemas["TracedMessage"];
export type Trust = Schemas["Trust"];
export type Usage = Schemas["Usage"];
export type Variable = Schemas["Variable"];
export type Version = Schemas["Version"];
export type WatcherMessage = Schemas["WatcherMessage"];
export type Webhook = Schemas["Webhook"];
export type PageAddress = Schemas["PageAddress"];
export type Workspace = Schemas["Workspace"];

export type Diagnostic = Schemas["Findings"][number];
export type EntryOf<Type extends Entry["type"]> = Entry & { type: Type };
export type InputSpec = NonNullable<Stimulus["inputs"]>[string];
export type Problem = Schemas["Problem"];
export type Role = Member["role"];
export type Session = BodyOf<components["responses"]["Session"]>;
export type SignInLink = BodyOf<operations["createSignInLink"]["responses"][201]>;
export type Spend = Schemas["SpendByGroup"][number];
