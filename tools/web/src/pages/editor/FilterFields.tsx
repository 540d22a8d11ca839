import { CircleCheck, CircleMinus } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, v1 } from "../../api/client";
import { asText, parseTypedJson } from "../../api/json";
import { useResource } from "../../api/resource";
import type { Delivery, FilterResult, PageOf } from "../../api/types";
import { shorten } from "../../lib/format";
import { useDebouncedRequest } from "../../lib/hooks";
import { TextField } from "../../ui/fields";
import { Failure } from "../../ui/Notice";
import { Reason } from "../../ui/Reason";
import { Time } from "../../ui/Time";
import { DraftText, useDraft } from "./draft";

/** Each sample is sent back at every change of the filter, so a larger one is left out. */
const LARGEST_TRIED = 1_000_000;
const MOST_TRIED = 5;

type Sample = Partial<Pick<Delivery, "payload" | "time">>;
type Trial = Sample & FilterResult;

async function tryFilter(filter: string, { payload, time }: Sample): Promise<Trial> {
  return { ...(await api.postAnew<Trial>("/v1/filters/test", { filter, payload })), payload, time };
}

function useRecentSamples(name?: string): Sample[] {
  const listed =
    useResource<PageOf<Delivery>>(name ? v1`/automations/${name}/deliveries` : null).data?.items ??
    [];
  const ids = listed
    .filter((one) => one.replayable && one.type !== "replay")
    .slice(0, MOST_TRIED)
    .map(({ id }) => id);
  const read = (id: string) =>
    api.get<Delivery>(v1`/deliveries/${id}?outputs=preview&preview_bytes=${LARGEST_TRIED}`);
  const found = useDebouncedRequest(ids.join(), () => Promise.all(ids.map(read)), 0).data ?? [];
  return found.filter((one) => !one.payload_cut);
}

function TrialRow({ trial: { matches, reason, payload, time } }: { trial: Trial }) {
  return (
    <li class="trial">
      <span class="status">
        {matches ? <CircleCheck class="good" /> : <CircleMinus class="muted" />}
        {matches ? "Runs" : "Left out"}
      </span>
      <div class="grow">
        <div class="clipped">
          <code>{shorten(asText(payload), 200)}</code>
        </div>
        {!matches && (
          <p class="muted small prose">
            <Reason text={reason} />
          </p>
        )}
      </div>
      <span class="muted small">{time ? <Time of={time} /> : "Yours"}</span>
    </li>
  );
}

function Tester({ filter }: { filter: string }) {
  const recent = useRecentSamples(useDraft().savedName);
  const [typed, setTyped] = useState("");
  const trials = useDebouncedRequest([filter, typed, recent.length].join("\n"), async () => {
    const own = typed.trim() ? [{ payload: parseTypedJson(typed, "The payload") }] : [];
    return Promise.all([...own, ...recent].map((sample) => tryFilter(filter, sample)));
  });
  return (
    <div class="inset" role="group" aria-label="Filter tester">
      <strong>
        {recent.length ? "On its recent deliveries" : "It has no recent deliveries to try this on"}
      </strong>
      {trials.error && <Failure error={trials.error} />}
      <ul>
        {trials.data?.map((trial, at) => (
          <TrialRow key={at} trial={trial} />
        ))}
      </ul>
      <TextField
        label="Try a payload of your own"
        isCode
        rows={2}
        placeholder='{"action": "opened"}'
        value={typed}
        onChange={setTyped}
      />
    </div>
  );
}

export function FilterFields() {
  const filter = useDraft().text("stimulus.filter");
  return (
    <>
      <DraftText
        path="stimulus.filter"
        label="Filter"
        isCode
        placeholder='action == "opened" and amount > 100'
        hint="Optional. Only a payload that passes it starts a run."
      />
      {filter && <Tester filter={filter} />}
    </>
  );
}
