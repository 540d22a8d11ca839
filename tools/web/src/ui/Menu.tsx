import { Ellipsis, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { useWindowEvent } from "../lib/hooks";
import { holdTaps } from "./steady";

export interface MenuItem {
  label: string;
  icon: LucideIcon;
  onChoose: () => void;
  isDangerous?: boolean;
}

/** Moves the focus `by` places among `elements`, and stops at the ends. */
export function moveFocus(elements: Iterable<HTMLElement>, by: number) {
  const all = [...elements];
  const at = all.findIndex((element) => element === document.activeElement);
  all[Math.max(0, Math.min(all.length - 1, at + by))]?.focus();
}

export function Menu({
  label,
  items,
  children,
}: {
  label: string;
  items: (MenuItem | false)[];
  children?: ComponentChildren;
}) {
  const [isOpen, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const closeFromOutside = ({ target }: Event) => {
    if (!root.current?.contains(target as Node)) setOpen(false);
  };
  useWindowEvent("pointerdown", closeFromOutside);
  useWindowEvent("focusin", closeFromOutside);
  const close = () => {
    setOpen(false);
    holdTaps();
    root.current?.querySelector("button")?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") close();
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    moveFocus(root.current?.querySelectorAll("button") ?? [], event.key === "ArrowDown" ? 1 : -1);
  };
  return (
    <div class="menu" ref={root} onKeyDown={onKeyDown}>
      <button
        type="button"
        class={children ? "menu-owner" : "button icon-only"}
        aria-label={children ? undefined : label}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {children && <span class="unseen">{label}</span>}
        {children ?? <Ellipsis />}
      </button>
      {isOpen && (
        <div class="menu-items">
          {items
            .filter((item) => item !== false)
            .map(({ label, icon: Icon, onChoose, isDangerous }) => (
              <button
                key={label}
                type="button"
                class={isDangerous ? "bad" : undefined}
                onClick={() => {
                  close();
                  onChoose();
                }}
              >
                <Icon />
                {label}
              </button>
            ))}
        </div>
      )}
    </div>
  );
}
