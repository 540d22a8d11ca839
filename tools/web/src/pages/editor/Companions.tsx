import { useState } from "preact/hooks";
import { useNamesOnceKnown } from "../../api/names";
import type { Example } from "../../lib/examples";
import { useCan } from "../../lib/session";
import { Button, LinkButton } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { VariableDialog } from "../settings/VariableDialog";
import { readYaml } from "./yaml";

/** An example's connectors and variables are each set up by hand, since their values are made up. */
export function Companions({ example }: { example: Example }) {
  const isAdmin = useCan("admin");
  const [variable, setVariable] = useState<object | null>(null);
  const existing: Partial<Record<string, string[]>> = {
    connector: useNamesOnceKnown("connectors"),
    variable: useNamesOnceKnown("variables"),
  };
  const missing = example.companions.filter(
    ({ kind, name }) => existing[kind]?.includes(name) === false,
  );
  const setUp = ({ kind, name, yaml }: Example["companions"][number]) =>
    kind === "variable" ? (
      <Button onClick={() => setVariable(readYaml(yaml))}>Set it up</Button>
    ) : (
      <LinkButton href={`/new/connector?example=${example.name}&part=${name}`}>
        Set it up
      </LinkButton>
    );
  return (
    <>
      {missing.map((one) => (
        <Notice key={`${one.kind} ${one.name}`} actions={isAdmin && setUp(one)}>
          This example uses a {one.kind} named <code>{one.name}</code>
          {isAdmin ? "." : ", which an admin must add."}
        </Notice>
      ))}
      {variable && <VariableDialog suggested={variable} onClose={() => setVariable(null)} />}
    </>
  );
}
