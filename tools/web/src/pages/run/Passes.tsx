import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../lib/format";
import type { StepList } from "../../lib/steps";
import { Toggle } from "../../ui/fields";
import { RangePager } from "../../ui/RangePager";
import { lookOf, Status } from "../../ui/Status";
import { Fold } from "../../ui/Value";
import type { Trace, Traces } from "./traces";

const MOST_SHOWN = 10;
/** A pass takes the first of these that one of its steps has. */
const TELLING = ["failed", "cancelled", "awaiting_approval", "waiting", "running"];

interface Props {
  step: Trace;
  body: StepList;
  traces: Traces;
  /** Draws the steps whose addresses begin with `prefix`. */
  children: (prefix: string) => ComponentChildren;
}

/** The rounds of a `repeat`, or the items of an `each`. */
export function Passes({ step, body, traces, children }: Props) {
  // The last rounds say most, and so do the first items.
  const [position, setPosition] = useState(body.label === "Round" ? Infinity : 0);
  const [chosen, setOnlyOpen] = useState<boolean>();
  const prefixOf = (index: number) => `${step.id}[${index}].`;
  const statusOf = (index: number) => {
    const statuses: unknown[] = body.steps.map(
      ({ id }) => traces.get(prefixOf(index) + id)?.status,
    );
    const unfinished = step.ended_at ? "cancelled" : "running";
    return (
      TELLING.find((one) => statuses.includes(one)) ?? (statuses.at(-1) ? "succeeded" : unfinished)
    );
  };
  const all = [...step.passes].sort((one, other) => one - other);
  const open = all.filter((index) => statusOf(index) !== "succeeded");
  // In a long list, the item that failed the step would be pages away.
  const isOnlyOpen =
    chosen ?? (step.status === "failed" && all.length > MOST_SHOWN && open.length > 0);
  const found = isOnlyOpen ? open : all;
  const first = Math.max(0, Math.min(position, found.length - MOST_SHOWN));
  const summary = (index: number) => (
    <>
      <Status of={statusOf(index)} isBare />
      <span class="grow">
        {body.label} {count(index + 1)}
      </span>
      <span class="step-time" aria-hidden>
        {lookOf(statusOf(index)).label}
      </span>
    </>
  );
  return (
    <>
      {found.slice(first, first + MOST_SHOWN).map((index) => (
        <Fold key={index} look="fold-row pass" summary={summary(index)}>
          {() => <div class="nested">{children(prefixOf(index))}</div>}
        </Fold>
      ))}
      {all.length > MOST_SHOWN && (
        <div class="row step-note">
          {(open.length > 0 || isOnlyOpen) && (
            <Toggle
              label={`Only those that have not succeeded: ${count(open.length)} of ${count(all.length)}`}
              checked={isOnlyOpen}
              onChange={setOnlyOpen}
            />
          )}
          <span class="grow" />
          <RangePager
            of={`of ${step.id}`}
            first={first}
            size={MOST_SHOWN}
            total={found.length}
            onMove={setPosition}
          />
        </div>
      )}
    </>
  );
}
