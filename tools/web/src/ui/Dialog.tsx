import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useWindowEvent } from "../lib/hooks";
import { Button } from "./Button";
import { Form } from "./Form";
import { holdTaps } from "./steady";

interface Props {
  title: string;
  onClose: () => void;
  kind?: "wide" | "palette";
  children: ComponentChildren;
}

export function Dialog({ title, onClose, kind, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    const opener = document.activeElement as HTMLElement | null;
    dialog?.showModal();
    (dialog?.querySelector<HTMLElement>("input, textarea, select") ?? dialog)?.focus();
    return () => {
      holdTaps();
      setTimeout(() => document.activeElement === document.body && opener?.focus());
    };
  }, []);
  return (
    <dialog
      ref={element}
      class={kind}
      aria-label={title}
      tabIndex={-1}
      // `close` comes a task after Escape, when the next key may have opened another dialog.
      onCancel={(event) => event.target === element.current && onClose()}
      onClose={(event) => event.currentTarget.isConnected && onClose()}
      onMouseDown={(event) => kind && event.target === element.current && onClose()}
    >
      {kind !== "palette" && (
        <div class="dialog-head">
          <h2>{title}</h2>
          <Button tone="quiet" icon={X} label="Close" onClick={onClose} />
        </div>
      )}
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}

interface FormProps {
  title: string;
  verb: string;
  isDangerous?: boolean;
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** Closes once `onSubmit` has succeeded, and otherwise shows why it has not. */
export function FormDialog({ title, onSubmit, onClose, ...form }: FormProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} onSubmit={() => onSubmit().then(onClose)} onCancel={onClose} />
    </Dialog>
  );
}

interface Question {
  title: string;
  text: string;
  verb: string;
  action: () => Promise<unknown>;
}

/** Asks before a change that cannot be undone. */
export function confirm(question: Question) {
  dispatchEvent(new CustomEvent("reeve:confirm", { detail: question }));
}

export function Confirmations() {
  const [question, setQuestion] = useState<Question | null>(null);
  useWindowEvent("reeve:confirm", ({ detail }: CustomEvent<Question>) => setQuestion(detail));
  useWindowEvent("popstate", () => setQuestion(null));
  return (
    question && (
      <FormDialog
        title={question.title}
        verb={question.verb}
        isDangerous
        onSubmit={question.action}
        onClose={() => setQuestion(null)}
      >
        <p class="muted">{question.text}</p>
      </FormDialog>
    )
  );
}
