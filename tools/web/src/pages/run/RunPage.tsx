import { CornerLeftUp } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { previewed, v1 } from "../../api/client";
import { refresh, useResource } from "../../api/resource";
import { useTranscript } from "../../api/transcript";
import type { Automation, Cut, Definition, PageOf, Run, Version } from "../../api/types";
import { count, plural } from "../../lib/format";
import { useCan } from "../../lib/session";
import { outlineOnFailure, outlineSteps } from "../../lib/steps";
import { CutValue } from "../../ui/CutValue";
import { Markdown } from "../../ui/Markdown";
import { DiagnosticList, Notice } from "../../ui/Notice";
import { type Link, Page, PendingPage, Section } from "../../ui/Page";
import { Status } from "../../ui/Status";
import { Value } from "../../ui/Value";
import { WaitingApprovals } from "../approvals/WaitingApprovals";
import { RequestParts } from "../automation/RequestParts";
import { Cause } from "./Cause";
import { RunActions } from "./RunActions";
import { RunFacts } from "./RunFacts";
import { Timeline } from "./Timeline";
import { traceSteps } from "./traces";
import { TranscriptView } from "./TranscriptView";

const MOST_LISTED = 1000;

/** The definition that the run began with, which an edit since then does not change. */
function useDefinition(run?: Run): Definition | undefined {
  const path = run?.automation ? v1`/automations/${run.automation}` : null;
  const current = useResource<Automation>(path).data;
  const behind = run && current ? current.version - run.version : 0;
  const older = useResource<PageOf<Version>>(
    behind > 0 ? `${path}/versions?limit=${Math.min(behind + 1, MOST_LISTED)}` : null,
  );
  return behind > 0
    ? older.data?.items.find((one) => one.version === run?.version)?.definition
    : current;
}

function Output({ of: { format, value }, cut }: { of: NonNullable<Run["output"]>; cut?: Cut }) {
  if (cut || typeof value !== "string") return <CutValue of={value} cut={cut} />;
  return format === "markdown" ? (
    <div class="card padded">
      <Markdown text={value} />
    </div>
  ) : (
    <Value of={value} />
  );
}

function Warnings({ of: { warning_count, warnings } }: { of: Run }) {
  if (!warning_count) return null;
  const unlisted = warning_count - warnings.length;
  return (
    <Notice tone="warn" title={plural(warning_count, "warning")}>
      <DiagnosticList of={warnings.map(({ step, message }) => ({ path: step ?? "", message }))} />
      {unlisted > 0 && <p class="muted">The transcript has {count(unlisted)} more.</p>}
    </Notice>
  );
}

function parentsOf(run: Run, definition?: Definition): Link[] {
  if (run.automation)
    return [[`/automations/${run.automation}`, definition?.title ?? run.automation]];
  return [[`/threads/${run.thread_id ?? ""}`, "Thread"]];
}

export function RunPage({ id }: { id: string }) {
  const isMember = useCan("member");
  const path = v1`/runs/${id}`;
  const resource = useResource<Run>(previewed(path));
  const run = resource.data;
  const definition = useDefinition(run);
  const transcript = useTranscript(id);
  const traces = useMemo(() => traceSteps(transcript.entries), [transcript.entries]);
  // Whatever changes a run adds to its transcript, so the stream says when to look again.
  const news = run?.ended_at ? 0 : transcript.entries.length;
  useEffect(() => {
    if (news) refresh(path);
  }, [news, path]);
  const lastAsked = transcript.entries.findLast((entry) => "approval_id" in entry)?.seq;
  useEffect(() => {
    if (lastAsked) refresh("/v1/approvals");
  }, [lastAsked]);
  if (!run) return <PendingPage of={resource} title="Run" parents={[["/runs", "Runs"]]} />;

  const outline = definition && !id.startsWith("chk_") ? outlineSteps(definition) : [];
  return (
    <Page
      title={run.title}
      parents={parentsOf(run, definition)}
      actions={isMember && <RunActions run={run} />}
    >
      <div class="row heading">
        <span class="title">{run.title}</span>
        <span class="pill" role="status" aria-label="Status of the run">
          <Status of={run.status} />
        </span>
        {run.parent_run_id && (
          <a class="status" href={`/runs/${run.parent_run_id}`}>
            <CornerLeftUp />
            Open the parent run
          </a>
        )}
      </div>
      <div class="with-aside">
        <div class="sections">
          {run.dry_run && (
            <Notice title="This is a dry run">
              <p>Writes, approvals and waits were only recorded.</p>
            </Notice>
          )}
          <WaitingApprovals filter={{ run: id }} isOnRun isOver={Boolean(run.ended_at)} />
          {run.error && <Cause error={run.error} automation={run.automation} />}
          <Warnings of={run} />
          {run.steps.length + outline.length > 0 && (
            <Section title="Steps">
              <Timeline run={run} steps={run.steps} outline={outline} traces={traces} />
            </Section>
          )}
          {run.on_failure && (
            <Section title="On failure" hint="The run fails, however these steps end.">
              <Timeline
                run={run}
                steps={run.on_failure}
                outline={outlineOnFailure(definition ?? {})}
                traces={traces}
              />
            </Section>
          )}
          {run.output && (
            <Section title="Output">
              <Output of={run.output} cut={run.output_cut} />
            </Section>
          )}
          <TranscriptView transcript={transcript} run={run} />
          <Section title="Input">
            <CutValue of={run.stimulus} cut={run.stimulus_cut} />
            <RequestParts {...run.trigger} />
          </Section>
        </div>
        <RunFacts run={run} definition={definition} />
      </div>
    </Page>
  );
}
