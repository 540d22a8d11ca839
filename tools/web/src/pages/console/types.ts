export const EVERY_SECOND = 1000;

export interface Load {
  mailbox: number;
  messages: number;
  messages_per_second: number;
}

export interface ClusterNode extends Load {
  id: string;
  url: string | null;
  version: string;
  state: string;
  self: boolean;
  started_at: string | null;
  shards: number;
  actors: number;
  calls: number;
  memory_bytes: number;
}

export interface Shard extends Load {
  shard: number;
  node: string | null;
  epoch: number;
  state: string;
  actors: number;
}

export interface Actor extends Load {
  id: string;
  kind: string;
  name: string;
  node: string | null;
  shard: number;
  state: string;
  since: string | null;
  stored?: unknown;
}

export interface TracedMessage {
  number: number;
  time: string;
  message: string;
  status: string | number;
  rows: number;
  effects: string[];
  took_us: number;
}
