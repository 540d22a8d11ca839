import { useEffect, useState } from "preact/hooks";
import { api } from "../../api/client";
import type { Session } from "../../api/types";
import { TextField } from "../../ui/fields";
import { Form } from "../../ui/Form";
import { Logo } from "../../ui/Logo";
import { Failure } from "../../ui/Notice";

export function SignIn({ error, onEnter }: { error?: Error; onEnter: (session: Session) => void }) {
  const [key, setKey] = useState("");
  useEffect(() => {
    document.title = "Sign in · Reeve";
    document.querySelector("input")?.focus();
  }, []);
  const signIn = () => api.postAnew<Session>("/v1/session", { key: key.trim() }).then(onEnter);
  return (
    <main class="sign-in">
      <Logo />
      <h1>Sign in to Reeve</h1>
      <div class="card padded stack">
        {error && !key && <Failure error={error} />}
        <Form verb="Sign in" onSubmit={signIn}>
          <TextField
            label="API key"
            secret="current-password"
            required
            value={key}
            onChange={setKey}
          />
        </Form>
      </div>
      <p class="muted">
        Or run <code>reeve login</code> for a one-time link. The first key is in{" "}
        <code>owner.key</code>, in the server's data folder.
      </p>
    </main>
  );
}
