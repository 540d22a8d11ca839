import { asText } from "../../api/json";

/** A model wrote these, so they may be of any shape. */
export function Findings({ summary, findings }: { summary?: unknown; findings: unknown }) {
  const list = [findings ?? []].flat().map(asText);
  if (!summary && !list.length) return null;
  return (
    <div class="findings">
      {summary ? <p class="prose">{asText(summary)}</p> : null}
      {list.length > 0 && (
        <ul>
          {list.map((text, at) => (
            <li key={at} class="prose">
              {text}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
