import { MessageCircle } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { v1 } from "../../api/client";
import { LIVE } from "../../api/resource";
import type { Automation, WatcherMessage } from "../../api/types";
import { useQueryValue } from "../../lib/hooks";
import { useCan } from "../../lib/session";
import { Composer } from "../../ui/Chat";
import { Empty } from "../../ui/Notice";
import { Paged } from "../../ui/Paged";
import { Exchange, sendMessage } from "./Exchange";

export function Messages({ automation: { name, title, stimulus } }: { automation: Automation }) {
  const path = v1`/automations/${name}/messages`;
  const isListening = stimulus.autopilot?.listen_in_chat;
  const canWrite = useCan("member") && isListening;
  const [write] = useQueryValue("write");
  useEffect(() => {
    if (write) document.querySelector("textarea")?.focus();
  }, [write]);
  const empty = (
    <Empty icon={MessageCircle} title="No messages yet">
      {isListening
        ? "Asked a question, it looks at once and replies. It runs its steps if the message asks for that."
        : "Messages are switched off in its settings."}
    </Empty>
  );
  return (
    <>
      {canWrite && (
        <Composer
          to={path}
          label="Message"
          placeholder={`Ask ${title} something…`}
          onSend={(text) => sendMessage(path, text)}
        />
      )}
      <Paged<WatcherMessage> path={path} every={LIVE} limit={20} empty={empty}>
        {(messages) => messages.map((one) => <Exchange key={one.id} message={one} title={title} />)}
      </Paged>
    </>
  );
}
