import { Bot } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { parseJson, writeJson } from "../../api/json";
import type { Transcript } from "../../api/transcript";
import type { Cut, Entry, Run } from "../../api/types";
import { count, duration, moment } from "../../lib/format";
import { CutValue } from "../../ui/CutValue";
import { SearchBox } from "../../ui/fields";
import { Markdown } from "../../ui/Markdown";
import { Section } from "../../ui/Page";
import { RangePager } from "../../ui/RangePager";
import { Fold, Value } from "../../ui/Value";
import { fieldsOf, lineOf } from "./entries";

/** However long the transcript is, only this many entries are on the page. */
const WINDOW = 100;

function Answer({ text }: { text: string }) {
  try {
    if (/^\s*[{[]/.test(text)) return <Value of={parseJson(text)} />;
  } catch {
    // It only began like JSON.
  }
  return <Markdown text={text} />;
}

function EntryRow({ entry, start }: { entry: Entry; start: number }) {
  const { icon: Icon, tone = "muted", label, detail } = lineOf(entry);
  const summary = (
    <>
      <Icon class={tone} />
      <span class="entry-label">{label}</span>
      {entry.step && <code class="entry-step">{entry.step}</code>}
      <span class="muted grow clipped">{detail}</span>
      <time class="step-time" dateTime={entry.time}>
        +{duration(Date.parse(entry.time) - start)}
      </time>
    </>
  );
  const details = () => {
    const { text, output_cut, ...fields } = fieldsOf(entry);
    const cut = output_cut as Cut | undefined;
    const { output, ...besideOutput } = fields;
    const rest = cut ? besideOutput : fields;
    return (
      <>
        <p class="muted small">
          Entry {count(entry.seq)}, {moment(entry.time)}
        </p>
        {entry.type === "child_started" && <a href={`/runs/${entry.run_id}`}>Open this run</a>}
        {text !== undefined && <Value of={text} />}
        {Object.keys(rest).length > 0 && <Value of={rest} />}
        {cut && <CutValue of={output} cut={cut} />}
      </>
    );
  };
  return (
    <li>
      <Fold look="entry" summary={summary}>
        {details}
      </Fold>
      {entry.type === "answer" && entry.text && (
        <div class="entry-text">
          <Answer text={entry.text} />
        </div>
      )}
    </li>
  );
}

function Writing({ step, text }: { step: string; text: string }) {
  return (
    <li>
      <div class="entry-live">
        <Bot class="busy" />
        <span class="entry-label">Writing</span>
        <code class="entry-step">{step}</code>
      </div>
      <div class="entry-text prose is-writing">{text}</div>
    </li>
  );
}

const searchTexts = new WeakMap<Entry, string>();

function holds(entry: Entry, wanted: string): boolean {
  const text = searchTexts.get(entry) ?? (lineOf(entry).label + writeJson(entry)).toLowerCase();
  searchTexts.set(entry, text);
  return text.includes(wanted);
}

export function TranscriptView({
  transcript: { entries, writing },
  run,
}: {
  transcript: Transcript;
  run: Run;
}) {
  const [search, setSearch] = useState("");
  const [position, setPosition] = useState(run.ended_at ? 0 : Infinity);
  const found = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    return wanted ? entries.filter((entry) => holds(entry, wanted)) : entries;
  }, [entries, search]);
  const first = Math.max(0, Math.min(position, found.length - WINDOW));
  const start = Date.parse(run.created_at);
  const box = (
    <SearchBox
      label="Search the transcript"
      value={search}
      onChange={(text) => {
        setSearch(text);
        setPosition(text || run.ended_at ? 0 : Infinity);
      }}
    />
  );
  return (
    <Section title="Transcript" actions={box}>
      <RangePager
        of="entries"
        first={first}
        size={WINDOW}
        total={found.length}
        onMove={setPosition}
      />
      <ol class="card transcript">
        {found.slice(first, first + WINDOW).map((entry) => (
          <EntryRow key={entry.seq} entry={entry} start={start} />
        ))}
        {writing.map(([step, text]) => (
          <Writing key={step} step={step} text={text} />
        ))}
        {!found.length && (
          <li class="entry-live muted">
            {entries.length ? "No entry holds that text." : "Nothing yet."}
          </li>
        )}
      </ol>
    </Section>
  );
}
