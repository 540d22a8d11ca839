import { Inbox, Menu as MenuIcon, Search } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { useEffect, useState } from "preact/hooks";
import { LIVE, useResource } from "../api/resource";
import type { PageOf } from "../api/types";
import { useSession } from "../lib/session";
import { Logo } from "../ui/Logo";
import { AccountMenu } from "./AccountMenu";
import { usePlaces } from "./places";

const MOST_COUNTED = 20;

function countOf(pending?: PageOf<unknown>): string {
  return pending?.items.length ? `${pending.items.length}${pending.next_cursor ? "+" : ""}` : "";
}

function placeOf(path: string): string {
  const [, first = "", kind] = path.split("/");
  if (first === "new" || first === "edit")
    return kind === "automation" ? "/automations" : "/settings";
  return first === "" || first === "examples" ? "/automations" : `/${first}`;
}

export function Sidebar({ onOpen }: { onOpen: (dialog: "palette" | "shortcuts") => void }) {
  const { path } = useLocation();
  const { workspace } = useSession();
  const places = usePlaces();
  const approvals = useResource<PageOf<unknown>>(
    `/v1/approvals?status=pending&limit=${MOST_COUNTED}`,
    2 * LIVE,
  );
  const pending = countOf(approvals.data);
  const [isOpen, setOpen] = useState(false);
  useEffect(() => setOpen(false), [path]);
  const badge = pending && <span class="count">{pending}</span>;
  return (
    <aside class={`sidebar ${isOpen ? "is-open" : ""}`} aria-label="Sidebar">
      <div class="brand">
        <Logo />
        <strong>Reeve</strong>
        <span class="muted grow clipped">{workspace.name}</span>
        <a class="button quiet phone-only" href="/approvals" aria-label={`Inbox ${pending}`}>
          <Inbox />
          {badge}
        </a>
        <button
          type="button"
          class="button quiet icon-only phone-only"
          aria-label="Menu"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <MenuIcon />
        </button>
      </div>
      {approvals.error && (
        <p class="out-of-touch" role="status">
          Reeve does not answer, so this page may be out of date.
        </p>
      )}
      <button type="button" class="search-button" onClick={() => onOpen("palette")}>
        <Search />
        <span class="grow">Search</span>
        <kbd>{navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl"} K</kbd>
      </button>
      <nav aria-label="Main">
        {places.map(({ href, label, icon: Icon }) => (
          <a key={href} href={href} aria-current={href === placeOf(path) ? "page" : undefined}>
            <Icon />
            <span class="grow">{label}</span>
            {href === "/approvals" && badge}
          </a>
        ))}
      </nav>
      <AccountMenu onShortcuts={() => onOpen("shortcuts")} />
    </aside>
  );
}
