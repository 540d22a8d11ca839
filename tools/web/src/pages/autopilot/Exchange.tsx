import { api } from "../../api/client";
import type { WatcherMessage } from "../../api/types";
import { Message } from "../../ui/Chat";
import { Markdown } from "../../ui/Markdown";

/** Does not wait for the reply, which shows in the watcher's messages once it has come. */
export async function sendMessage(path: string, text: string): Promise<WatcherMessage> {
  const message = await api.post<WatcherMessage>(`${path}?wait=250ms`, { text });
  if (message.busy) throw new Error(`Your message was not taken. ${message.reply ?? ""}`);
  return message;
}

export function Exchange({ message, title }: { message: WatcherMessage; title: string }) {
  const { id, author, text, reply, reason, run_id, created_at, ended_at } = message;
  const links = (
    <>
      <a href={`/runs/${id}`}>Transcript</a>
      {run_id && <a href={`/runs/${run_id}`}>The run that it began</a>}
    </>
  );
  return (
    <div class="exchange">
      <Message author={author} time={created_at}>
        {text}
      </Message>
      <Message author={title} time={ended_at} footer={links} isReply>
        {reply ? (
          <Markdown text={reply} />
        ) : (
          <p class={ended_at ? "muted" : "muted is-writing"}>{reason ?? "Looking"}</p>
        )}
      </Message>
    </div>
  );
}
