import type { Options } from "../../ui/fields";
import { DraftSelect, DraftText, useDraft } from "./draft";

const FORMATS: Options = [
  ["", "JSON"],
  ["feed", "RSS or Atom"],
  ["csv", "CSV"],
  ["xlsx", "Excel"],
  ["xml", "XML"],
  ["ndjson", "JSON lines"],
];

const ORDERS: Options = [
  ["newest_first", "Newest first"],
  ["oldest_first", "Oldest first"],
];

export function PollFields() {
  const { get } = useDraft();
  return (
    <>
      <div class="pair">
        {get("stimulus.action") === undefined && (
          <DraftText path="stimulus.http.url" label="URL" isCode hint="Of a feed, or of a list." />
        )}
        <DraftText path="stimulus.every" label="Every" hint="Such as 5m or 1h30m." />
      </div>
      <div class="pair">
        {typeof get("stimulus.parse") !== "object" && (
          <DraftSelect path="stimulus.parse" label="Format" options={FORMATS} />
        )}
        <DraftText
          path="stimulus.items"
          label="Path of the list"
          isCode
          placeholder="The whole reply"
        />
      </div>
      <div class="pair">
        <DraftText
          path="stimulus.id"
          label="An item's id"
          isCode
          hint="Each new id starts one run. The first poll only notes what is there."
        />
        <DraftSelect path="stimulus.order" label="The list comes" options={ORDERS} />
      </div>
    </>
  );
}
