import type { Stimulus } from "../api/types";

export interface Example {
  name: string;
  title: string;
  summary: string;
  stimulus: Stimulus;
  yaml: string;
  /** The connectors and subscriptions of the same file. */
  companions: { kind: string; name: string; yaml: string }[];
}

// The bundler fills this in from examples/.
declare const EXAMPLES: Example[];

export const examples = EXAMPLES;
