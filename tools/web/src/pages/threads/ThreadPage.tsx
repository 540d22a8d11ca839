import { useEffect, useLayoutEffect } from "preact/hooks";
import { api, previewed, v1 } from "../../api/client";
import { LIVE, refresh, useResource } from "../../api/resource";
import { useTranscript } from "../../api/transcript";
import type { Run, Thread, ThreadMessage } from "../../api/types";
import { dollars } from "../../lib/format";
import { useCan } from "../../lib/session";
import { Composer, Message } from "../../ui/Chat";
import { Markdown } from "../../ui/Markdown";
import { type Link, Page, PendingPage } from "../../ui/Page";
import { Paged } from "../../ui/Paged";
import { WaitingApprovals } from "../approvals/WaitingApprovals";
import { Cause } from "../run/Cause";
import { ThreadActions } from "./ThreadActions";
import { ThreadTags } from "./ThreadList";

const PARENTS: Link[] = [["/threads", "Threads"]];

const transcriptLink = (runId: string) => <a href={`/runs/${runId}`}>Transcript</a>;

function Reply({ runId }: { runId: string }) {
  const { writing, entries } = useTranscript(runId);
  const last = entries.at(-1)?.type;
  useEffect(() => {
    if (last === "run_finished") refresh("/v1/");
  }, [last]);
  return (
    <Message author="Reeve" footer={transcriptLink(runId)} isReply>
      <p class="prose is-writing">{writing.map(([, text]) => text).join("\n")}</p>
    </Message>
  );
}

/** The reply under way, or why the last one never came. */
function LastRun({ id }: { id: string }) {
  const run = useResource<Run>(previewed(v1`/runs/${id}`)).data;
  if (!run) return null;
  return (
    <>
      {!run.ended_at && <Reply runId={id} />}
      <WaitingApprovals filter={{ run: id }} isOnRun isOver={Boolean(run.ended_at)} />
      {run.error && <Cause error={run.error} automation={run.automation} />}
    </>
  );
}

function History({ messages }: { messages: ThreadMessage[] }) {
  const newest = messages[0]?.created_at;
  useLayoutEffect(() => {
    document.getElementById("main")?.scrollTo({ top: 1e9 });
  }, [newest]);
  return (
    <>
      {messages.toReversed().map(({ role, author, text, run_id, created_at }, at) =>
        role === "user" ? (
          <Message key={at} author={author ?? "Prompt"} time={created_at}>
            {text}
          </Message>
        ) : (
          <Message
            key={at}
            author="Reeve"
            time={created_at}
            footer={transcriptLink(run_id)}
            isReply
          >
            <Markdown text={text} />
          </Message>
        ),
      )}
    </>
  );
}

export function ThreadPage({ id }: { id: string }) {
  const isMember = useCan("member");
  const path = v1`/threads/${id}`;
  const resource = useResource<Thread>(path, LIVE);
  const thread = resource.data;
  if (!thread) return <PendingPage of={resource} title="Thread" parents={PARENTS} />;
  const { automation, last_run_id, pull_requests } = thread;
  return (
    <Page
      title={thread.title || "Untitled"}
      parents={PARENTS}
      width="narrow"
      actions={isMember && <ThreadActions thread={thread} />}
    >
      <div class="row muted">
        <ThreadTags thread={thread} />
        <span class="grow">
          Begun by{" "}
          {automation ? <a href={`/automations/${automation}`}>{automation}</a> : thread.created_by}
        </span>
        {dollars(thread.cost_usd)}
      </div>
      {pull_requests.map((url) => (
        <p key={url} class="muted">
          Pull request:{" "}
          {/^https?:/.test(url) ? (
            <a href={url} target="_blank" rel="noreferrer">
              {url}
            </a>
          ) : (
            url
          )}
        </p>
      ))}
      <Paged<ThreadMessage> path={`${path}/messages`} every={LIVE} empty={null}>
        {(messages) => <History messages={messages} />}
      </Paged>
      {last_run_id && <LastRun key={last_run_id} id={last_run_id} />}
      {isMember && (
        <div class="docked">
          <Composer
            to={path}
            label="Message"
            placeholder="Write a message…"
            onSend={(text) => api.post(`${path}/messages`, { text })}
          />
        </div>
      )}
    </Page>
  );
}
