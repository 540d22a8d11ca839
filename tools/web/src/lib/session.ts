import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Role, Session } from "../api/types";

export const ROLES: Role[] = ["viewer", "member", "admin", "owner"];

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("This page needs somebody to be signed in.");
  return session;
}

export function hasRole({ member }: Session, needed: string): boolean {
  const rank = ROLES.findIndex((role) => role === needed);
  return rank >= 0 && ROLES.indexOf(member.role) >= rank;
}

/** Whether to show a control that takes this role. The server is what enforces it. */
export function useCan(needed: Role): boolean {
  return hasRole(useSession(), needed);
}
