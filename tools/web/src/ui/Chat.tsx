import { ArrowUp } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useKeptText } from "../lib/kept";
import { Button } from "./Button";
import { useSubmit } from "./Form";
import { Failure } from "./Notice";
import { Time } from "./Time";

interface MessageProps {
  author: string;
  time?: string | null;
  isReply?: boolean;
  footer?: ComponentChildren;
  children: ComponentChildren;
}

export function Message({ author, time, isReply, footer, children }: MessageProps) {
  return (
    <article class={`message ${isReply ? "is-reply" : ""}`}>
      <span class="avatar" aria-hidden>
        {[...author][0]}
      </span>
      <div class="grow">
        <div class="row">
          <strong>{author}</strong>
          <span class="muted small">{time && <Time of={time} />}</span>
          <span class="row small">{footer}</span>
        </div>
        <div class={isReply ? undefined : "prose"}>{children}</div>
      </div>
    </article>
  );
}

interface ComposerProps {
  /** Where the message goes. A half-written one is kept for each. */
  to: string;
  label: string;
  placeholder: string;
  start?: string;
  onSend: (text: string) => Promise<unknown>;
}

/** Enter sends, and Shift+Enter breaks the line. A message that was not taken stays in the box. */
export function Composer({ to, label, placeholder, start = "", onSend }: ComposerProps) {
  const [text, setText] = useKeptText(`message ${to}`, start);
  const isBlank = text.trim() === start.trim() || !text.trim();
  const { submit, isBusy, error } = useSubmit(async () => {
    if (isBlank) return;
    await onSend(text.trim());
    setText(start);
  });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
  };
  return (
    <form class="stack" onSubmit={submit}>
      {error && <Failure error={error} />}
      <div class="composer">
        <textarea
          rows={2}
          aria-label={label}
          placeholder={placeholder}
          value={text}
          readOnly={isBusy}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <Button
          submits
          tone="primary"
          icon={ArrowUp}
          label="Send"
          busy={isBusy}
          disabled={isBlank}
        />
      </div>
    </form>
  );
}
