import { LocationProvider } from "preact-iso/router";
import { useEffect, useState } from "preact/hooks";
import { api, SIGNED_OUT } from "../api/client";
import { refresh } from "../api/resource";
import type { Session } from "../api/types";
import { useWindowEvent } from "../lib/hooks";
import { keepFor } from "../lib/kept";
import { SessionContext } from "../lib/session";
import { SignIn } from "../pages/sign-in/SignIn";
import { Loading } from "../ui/Notice";
import { Shell } from "./Shell";

const isAtSignIn = () => location.pathname === "/sign-in";

/** The form or chat that sent somebody here to sign in. */
function pageToReturnTo() {
  const next = isAtSignIn() ? new URLSearchParams(location.search).get("next") : null;
  return next && /^\/(forms|chats)\/\w+$/.test(next) ? next : null;
}

/** Signs in by the link that was opened, or else by the cookie, if there is one. */
function openSession(): Promise<Session | null> {
  const code = isAtSignIn() ? location.hash.slice(1) : "";
  if (!code) return api.get("/v1/session?optional=true");
  history.replaceState(null, "", "/sign-in");
  return api.postAnew("/v1/session", { code });
}

export function App() {
  const [session, setSession] = useState<Session | null>();
  const [error, setError] = useState<Error>();
  const enter = (opened: Session | null) => {
    const next = opened && pageToReturnTo();
    if (next) {
      location.replace(next);
      return;
    }
    if (opened && isAtSignIn()) history.replaceState(null, "", "/");
    if (opened) keepFor(opened.member.id);
    refresh();
    setError(undefined);
    setSession(opened);
  };
  useEffect(() => void openSession().then(enter, setError), []);
  useWindowEvent("hashchange", () => isAtSignIn() && void openSession().then(enter, setError));
  useWindowEvent(SIGNED_OUT, () => setSession(null));

  if (session === undefined && !error) return <Loading />;
  // The address stays as it is, so that a link to a run opens that run after signing in.
  if (!session) return <SignIn error={error} onEnter={enter} />;
  return (
    <SessionContext.Provider value={session}>
      <LocationProvider>
        <Shell />
      </LocationProvider>
    </SessionContext.Provider>
  );
}
