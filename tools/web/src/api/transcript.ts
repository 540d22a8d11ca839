import { createParser } from "eventsource-parser";
import { useEffect, useState } from "preact/hooks";
import { previewed, request, v1 } from "./client";
import { parseJson } from "./json";
import { isPassing } from "./resource";
import type { Entry, LiveText } from "./types";

export interface Transcript {
  entries: Entry[];
  /** By step, what a model has written so far in a turn that has not ended. */
  writing: [step: string, text: string][];
}

const PAINT_PAUSE = 80;
const RECONNECT_PAUSE = 1000;
const ENDS_A_TURN: Entry["type"][] = ["answer", "charge", "result", "retry", "step_finished"];

/** Follows a run's stream through lost connections, until the run has finished. */
class Follower {
  private entries: Entry[] = [];
  private writing = new Map<string, string>();
  private connection?: AbortController;
  private paintTimer?: number;
  private reconnectTimer?: number;

  constructor(
    private runId: string,
    private paint: (transcript: Transcript) => void,
  ) {}

  async connect() {
    this.disconnect();
    const last = this.entries.at(-1);
    if (last?.type === "run_finished") return;
    const { signal } = (this.connection = new AbortController());
    try {
      await this.read(last?.seq ?? 0, signal);
    } catch (error) {
      if (!isPassing(error)) return;
    }
    if (!signal.aborted)
      this.reconnectTimer = setTimeout(() => void this.connect(), RECONNECT_PAUSE);
  }

  disconnect() {
    this.connection?.abort();
    clearTimeout(this.reconnectTimer);
    this.writing.clear();
  }

  close() {
    this.disconnect();
    clearTimeout(this.paintTimer);
  }

  private async read(after: number, signal: AbortSignal) {
    const headers = { Accept: "text/event-stream", "Last-Event-ID": String(after) };
    const path = previewed(v1`/runs/${this.runId}/stream`);
    const response = await request("GET", path, { headers, signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    const parser = createParser({
      onEvent: ({ data }) => this.take(parseJson(data) as Entry | LiveText),
    });
    for (let piece = await reader?.read(); piece?.value; piece = await reader?.read())
      parser.feed(piece.value);
  }

  private take(entry: Entry | LiveText) {
    const step = entry.step ?? "";
    if (entry.type === "text") this.writing.set(step, (this.writing.get(step) ?? "") + entry.text);
    else this.entries.push(entry);
    if (entry.type !== "text" && ENDS_A_TURN.includes(entry.type)) this.writing.delete(step);
    if (entry.type === "run_finished") this.writing.clear();
    this.paintTimer ??= setTimeout(() => {
      this.paintTimer = undefined;
      this.paint({ entries: [...this.entries], writing: [...this.writing] });
    }, PAINT_PAUSE);
  }
}

export function useTranscript(runId: string): Transcript {
  const [transcript, setTranscript] = useState<Transcript>({ entries: [], writing: [] });
  useEffect(() => {
    const follower = new Follower(runId, setTranscript);
    // A browser opens six connections to a server at most, so hidden tabs give theirs back.
    const adapt = () => (document.hidden ? follower.disconnect() : void follower.connect());
    adapt();
    document.addEventListener("visibilitychange", adapt);
    return () => {
      document.removeEventListener("visibilitychange", adapt);
      follower.close();
    };
  }, [runId]);
  return transcript;
}
