import { useRef } from "preact/hooks";
import { useNavigate, useWindowEvent } from "../lib/hooks";
import { useCan } from "../lib/session";
import { Dialog } from "../ui/Dialog";
import { moveFocus } from "../ui/Menu";
import { usePlaces } from "./places";

function isTyping(event: KeyboardEvent): boolean {
  const [target] = event.composedPath();
  return (
    target instanceof HTMLElement &&
    (target.isContentEditable || target.matches("input, textarea, select"))
  );
}

export function useShortcuts(open: (dialog: "palette" | "shortcuts") => void) {
  const navigate = useNavigate();
  const places = usePlaces();
  const canCreate = useCan("member");
  const lastKey = useRef("");
  const actionFor = (key: string, before: string): (() => void) | undefined => {
    const place = before === "g" && places.find((one) => one.key === key);
    if (place) return () => navigate(place.href);
    if (key === "/" || key === "?") return () => open(key === "/" ? "palette" : "shortcuts");
    if (key === "c" && canCreate) return () => navigate("/new/automation");
    if (key === "j" || key === "k")
      return () =>
        moveFocus(document.querySelectorAll<HTMLElement>("main .row-link"), key === "j" ? 1 : -1);
    return undefined;
  };
  useWindowEvent("keydown", (event: KeyboardEvent) => {
    if (document.querySelector("dialog[open]")) return;
    const hasModifier = event.ctrlKey || event.metaKey;
    const isPlain = !hasModifier && !event.altKey && !isTyping(event);
    const action =
      hasModifier && event.key === "k"
        ? () => open("palette")
        : isPlain && actionFor(event.key, lastKey.current);
    lastKey.current = isPlain ? event.key : "";
    if (!action) return;
    event.preventDefault();
    action();
  });
}

export function ShortcutList({ onClose }: { onClose: () => void }) {
  const shortcuts = [
    ["Search", "/"],
    ["Next row", "j"],
    ["Previous row", "k"],
    ...(useCan("member")
      ? [
          ["New automation", "c"],
          ["Save in the editor", "Ctrl s"],
        ]
      : []),
    ...usePlaces().map(({ label, key }) => [`Go to ${label}`, `g ${key}`]),
  ];
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {shortcuts.map(([label, keys = ""]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
