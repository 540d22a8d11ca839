import { NoModel } from "../../ui/NoModel";
import { DraftSelect, DraftText, DraftToggle } from "./draft";

const at = (key: string) => `stimulus.autopilot.${key}`;

export function AutopilotFields() {
  return (
    <>
      <NoModel />
      <DraftText
        path={at("tell_me_when")}
        label="Tell me when"
        rows={2}
        placeholder="e.g. a pull request has had no review for a working day"
      />
      <DraftText
        path={at("ask_me_before")}
        label="Ask me before"
        placeholder="e.g. posting in the team channel"
        hint="Optional. Such an action waits for a yes."
      />
      <DraftText
        path={at("done_when")}
        label="Done when"
        placeholder="e.g. the release has shipped"
        hint="Optional. It stops once this is true."
      />
      <div class="pair">
        <DraftSelect
          path={at("how_often")}
          label="How often it looks"
          options={[
            ["as_needed", "As needed: 15 minutes to a day"],
            ["often", "Often: at least hourly"],
            ["daily", "Once a day"],
          ]}
        />
        <DraftText
          path={at("daily_check_limit")}
          as="number"
          label="Most checks in a day"
          placeholder="24"
        />
        <DraftText
          path={at("tools")}
          as="list"
          label="Where it looks"
          placeholder="Every connector"
          hint="While it checks, it can only read."
        />
        <DraftText
          path={at("question_lapses_after")}
          label="A question lapses after"
          placeholder="24h"
        />
      </div>
      <DraftToggle path={at("listen_in_chat")} label="Answer when somebody messages it" />
      <DraftToggle path={at("keep_notes")} label="Keep notes between checks" />
    </>
  );
}
