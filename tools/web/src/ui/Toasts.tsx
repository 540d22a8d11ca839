import { CircleAlert, CircleCheck } from "lucide-preact";
import { useState } from "preact/hooks";
import { useWindowEvent } from "../lib/hooks";

interface Toast {
  text: string;
  tone: "good" | "bad";
}

const SHOWN_FOR = { good: 3500, bad: 9000 };

export function toast(text: string, tone: Toast["tone"] = "good") {
  dispatchEvent(new CustomEvent<Toast>("reeve:toast", { detail: { text, tone } }));
}

export function Toasts() {
  const [shown, setShown] = useState<Toast[]>([]);
  useWindowEvent("reeve:toast", ({ detail }: CustomEvent<Toast>) => {
    setShown((before) => [...before.slice(-2), detail]);
    setTimeout(
      () => setShown((now) => now.filter((one) => one !== detail)),
      SHOWN_FOR[detail.tone],
    );
  });
  return (
    <div class="toasts" role="status">
      {shown.map((one) => (
        <div key={one} class="toast">
          {one.tone === "bad" ? <CircleAlert class="bad" /> : <CircleCheck class="good" />}
          {one.text}
        </div>
      ))}
    </div>
  );
}
