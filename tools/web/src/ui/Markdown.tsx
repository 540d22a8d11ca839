import { lazily } from "./lazily";
import { Value } from "./Value";

const MOST_RENDERED = 200_000;
const Rendered = lazily(async () => (await import("./RenderedMarkdown")).RenderedMarkdown);

/** A heading, a table, fenced code, bold text or a link: what plain text has no reason to hold. */
const FORMATTING =
  /^#{1,6} +\S|^[ |:]*-{3,}[ :]*\||^ *```|(?:^|[\s(])\*\*[^\s*][^*\n]*\*\*|\]\(https?:\/\//m;
const LIST_ITEM = /^ *(?:[-*+]|\d+[.)]) +\S/gm;

const isMarkdown = (text: string) =>
  FORMATTING.test(text) || (text.match(LIST_ITEM)?.length ?? 0) > 1;

/** What a model wrote: as Markdown if it is that, and otherwise as it is. */
export function Markdown({ text }: { text: string }) {
  if (text.length > MOST_RENDERED) return <Value of={text} />;
  return isMarkdown(text) ? <Rendered text={text} /> : <p class="prose">{text}</p>;
}
