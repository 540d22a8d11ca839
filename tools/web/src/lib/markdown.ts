import MarkdownIt from "markdown-it";

// A model may have been told what to write by whoever sent the payload. So HTML stays text, and an
// image is never fetched: its address alone could carry data out.
const markdown = new MarkdownIt({ html: false, breaks: true });
const { rules } = markdown.renderer;
const { escapeHtml } = markdown.utils;

markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

// The signs in `2*3*4`, `src/*/a*` and `__init__` belong to the text, and must not vanish.
markdown.core.ruler.push("literal_signs", ({ tokens }) => {
  for (const { children } of tokens) {
    const areLiteral: boolean[] = [];
    let before = "";
    for (const token of children ?? []) {
      if (token.tag === "em" || token.tag === "strong") {
        if (token.nesting === 1)
          areLiteral.push(token.markup === "__" || /[\w)\]./*]/.test(before));
        const isLiteral = token.nesting === 1 ? areLiteral.at(-1) : areLiteral.pop();
        if (isLiteral) Object.assign(token, { type: "text", nesting: 0, content: token.markup });
      }
      if (token.type !== "text" || token.content) before = token.content.slice(-1);
    }
  }
});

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

/** HTML that is safe to put on a page. */
export const renderMarkdown = (text: string) => markdown.render(text);
