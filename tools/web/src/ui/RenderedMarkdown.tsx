import { useMemo } from "preact/hooks";
import { renderMarkdown } from "../lib/markdown";

export function RenderedMarkdown({ text }: { text: string }) {
  const html = useMemo(() => renderMarkdown(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}
