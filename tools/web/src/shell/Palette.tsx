import { Activity, Plus } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { useResource } from "../api/resource";
import type { Automation, PageOf } from "../api/types";
import { useNavigate } from "../lib/hooks";
import { useCan } from "../lib/session";
import { triggerOf } from "../lib/triggers";
import { Dialog } from "../ui/Dialog";
import type { MenuItem } from "../ui/Menu";
import { THEME_ITEMS } from "./AccountMenu";
import { usePlaces } from "./places";

const MOST_SHOWN = 30;

type Command = MenuItem & { detail?: string };

function useCommands(typed: string): Command[] {
  const navigate = useNavigate();
  const go = (href: string) => () => navigate(href);
  const automations =
    useResource<PageOf<Automation>>("/v1/automations?limit=1000").data?.items ?? [];
  const commands: Command[] = [
    ...usePlaces().map(({ href, label, icon }) => ({ label, icon, onChoose: go(href) })),
    ...(useCan("member")
      ? [{ label: "New automation", icon: Plus, onChoose: go("/new/automation") }]
      : []),
    ...automations.map(({ name, title, stimulus }) => ({
      label: title,
      detail: name,
      icon: triggerOf(stimulus).icon,
      onChoose: go(`/automations/${name}`),
    })),
    ...THEME_ITEMS,
  ];
  if (/^(run|chk)_\w+$/.test(typed))
    return [{ label: "Open this run", icon: Activity, onChoose: go(`/runs/${typed}`) }];
  const wanted = typed.toLowerCase().split(/\s+/);
  return commands
    .filter(({ label, detail = "" }) =>
      wanted.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
    )
    .slice(0, MOST_SHOWN);
}

export function Palette({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const [at, setAt] = useState(0);
  const commands = useCommands(typed.trim());
  useEffect(() => {
    document.getElementById(`command-${at}`)?.scrollIntoView({ block: "nearest" });
  }, [at]);
  const choose = (command?: Command) => {
    if (!command) return;
    onClose();
    command.onChoose();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter") choose(commands[at]);
    else if (event.key === "ArrowDown") setAt(Math.max(0, Math.min(at + 1, commands.length - 1)));
    else if (event.key === "ArrowUp") setAt(Math.max(at - 1, 0));
    else return;
    event.preventDefault();
  };
  return (
    <Dialog title="Search" kind="palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Search"
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={commands[at] && `command-${at}`}
        placeholder="Go to a page, an automation or a run's id…"
        value={typed}
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setAt(0);
        }}
      />
      <div id="commands" role="listbox" aria-label="Results">
        {commands.map((command, index) => (
          <div
            key={index}
            id={`command-${index}`}
            role="option"
            aria-selected={index === at}
            onPointerMove={() => setAt(index)}
            onClick={() => choose(command)}
          >
            <command.icon />
            <span class="grow clipped">{command.label}</span>
            <span class="muted">{command.detail}</span>
          </div>
        ))}
      </div>
      {!commands.length && <p class="muted">Nothing has that name.</p>}
    </Dialog>
  );
}
