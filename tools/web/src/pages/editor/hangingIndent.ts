import { Decoration, EditorView } from "@codemirror/view";

const LINE_PADDING = "6px";

function indented(line: string): Decoration {
  const columns = line.search(/[^ -]|$/) + 2;
  const style = `padding-left: calc(${columns}ch + ${LINE_PADDING}); text-indent: -${columns}ch`;
  return Decoration.line({ attributes: { style } });
}

/** Indentation means something in YAML, so the rest of a wrapped line must not look less deep. */
export const hangingIndent = [
  EditorView.lineWrapping,
  EditorView.decorations.compute(["doc"], ({ doc }) => {
    const lines = Array.from({ length: doc.lines }, (_, at) => doc.line(at + 1));
    return Decoration.set(lines.map(({ text, from }) => indented(text).range(from)));
  }),
];
