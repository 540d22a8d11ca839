/** The server's words, in which backticks quote what was written. */
export function Reason({ text }: { text: string | null }) {
  return (
    <>
      {text?.split(/`([^`]+)`/).map((part, at) =>
        at % 2 ? (
          <code key={at} class="quoted">
            {part}
          </code>
        ) : (
          part
        ),
      )}
    </>
  );
}
