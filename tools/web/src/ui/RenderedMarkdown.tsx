import MarkdownIt from "markdown-it";
import { useMemo } from "preact/hooks";

// A model may have been told what to write by whoever sent the payload. So HTML stays text, and an
// image is never fetched: its address alone could carry data out.
const markdown = new MarkdownIt({ html: false, breaks: true });
const { rules } = markdown.renderer;
const { escapeHtml } = markdown.utils;

markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

rules.image = (tokens, index) => {
  const image = tokens[index];
  const text = `Image not loaded: ${image?.content || "untitled"} (${String(image?.attrGet("src"))})`;
  return `<span class="muted">[${escapeHtml(text)}]</span>`;
};

rules.link_open = (tokens, index) => {
  const href = escapeHtml(String(tokens[index]?.attrGet("href")));
  return `<a href="${href}" title="${href}" target="_blank" rel="noopener noreferrer">`;
};

// The content security policy allows no `style` attribute, which is how cells come aligned.
rules.th_open = rules.td_open = (tokens, index) => {
  const cell = tokens[index];
  const side = /right|center/.exec(String(cell?.attrGet("style")))?.[0] ?? "left";
  return `<${cell?.tag ?? "td"} class="align-${side}">`;
};

// The text's headings rank below the page's own.
rules.heading_open = (tokens, index) => `<h3 class="was-${tokens[index]?.tag ?? "h3"}">`;
rules.heading_close = () => "</h3>";

export function RenderedMarkdown({ text }: { text: string }) {
  const html = useMemo(() => markdown.render(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}
