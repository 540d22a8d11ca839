import { lazily } from "./lazily";
import { Value } from "./Value";

const MOST_RENDERED = 200_000;
const Rendered = lazily(async () => (await import("./RenderedMarkdown")).RenderedMarkdown);

export function Markdown({ text }: { text: string }) {
  return text.length > MOST_RENDERED ? <Value of={text} /> : <Rendered text={text} />;
}
