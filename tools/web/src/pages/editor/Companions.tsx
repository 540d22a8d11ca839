import { useNamesOnceKnown } from "../../api/names";
import type { Example } from "../../lib/examples";
import { useCan } from "../../lib/session";
import { LinkButton } from "../../ui/Button";
import { Notice } from "../../ui/Notice";

/** An example's connectors are made in their own editor, since their addresses are made up. */
export function Companions({ example }: { example: Example }) {
  const isAdmin = useCan("admin");
  const existing = useNamesOnceKnown("connectors");
  const missing = example.companions.filter(
    ({ kind, name }) => kind === "connector" && existing && !existing.includes(name),
  );
  return (
    <>
      {missing.map(({ name }) => (
        <Notice
          key={name}
          actions={
            isAdmin && (
              <LinkButton href={`/new/connector?example=${example.name}&part=${name}`}>
                Set it up
              </LinkButton>
            )
          }
        >
          This example uses a connector named <code>{name}</code>
          {isAdmin ? "." : ", which an admin must add."}
        </Notice>
      ))}
    </>
  );
}
