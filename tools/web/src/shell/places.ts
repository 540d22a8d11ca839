import {
  Activity,
  ChartColumn,
  Cpu,
  Folder,
  Inbox,
  type LucideIcon,
  MessagesSquare,
  Radar,
  Settings,
  Workflow,
} from "lucide-preact";
import { useSession } from "../lib/session";

export interface Place {
  href: string;
  label: string;
  icon: LucideIcon;
  key: string;
}

const PLACES: Place[] = [
  { href: "/approvals", label: "Approvals", icon: Inbox, key: "i" },
  { href: "/automations", label: "Automations", icon: Workflow, key: "a" },
  { href: "/runs", label: "Runs", icon: Activity, key: "r" },
  { href: "/autopilot", label: "Autopilot", icon: Radar, key: "p" },
  { href: "/threads", label: "Threads", icon: MessagesSquare, key: "t" },
  { href: "/library", label: "Library", icon: Folder, key: "l" },
  { href: "/cost", label: "Cost", icon: ChartColumn, key: "c" },
  { href: "/settings", label: "Settings", icon: Settings, key: "s" },
];

const CONSOLE: Place = { href: "/console", label: "Console", icon: Cpu, key: "o" };

export function usePlaces(): Place[] {
  return useSession().is_operator ? [...PLACES, CONSOLE] : PLACES;
}
