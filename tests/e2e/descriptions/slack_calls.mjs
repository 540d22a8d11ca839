// Type-checks calls against Slack's own declarations, for test_slack_notices.py.
// Takes [[method, arguments]] on standard input, and prints the compiler's errors for each.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import ts from "typescript";

const FILE = fileURLToPath(new URL("calls.ts", import.meta.url));
const HEAD = [
  'import type { Methods } from "@slack/web-api/dist/methods";',
  'import type { KnownBlock } from "@slack/types";',
  "declare const slack: Methods;",
];

// A method takes any block that has a `type`, so blocks are checked by themselves too.
const statement = ([method, given]) =>
  `slack.${method}(${JSON.stringify(given)}); ` +
  `(${JSON.stringify(given.blocks ?? [])}) satisfies KnownBlock[];`;

const calls = JSON.parse(readFileSync(0, "utf8"));
const text = [...HEAD, ...calls.map(statement)].join("\n");
const source = ts.createSourceFile(FILE, text, ts.ScriptTarget.Latest);

const options = { strict: true, types: [], lib: ["lib.es5.d.ts"], module: ts.ModuleKind.Node16 };
const host = ts.createCompilerHost(options);
const { getSourceFile } = host;
host.getSourceFile = (name, ...rest) => (name === FILE ? source : getSourceFile(name, ...rest));

const errors = calls.map(() => []);
for (const found of ts.createProgram([FILE], options, host).getSemanticDiagnostics(source)) {
  const message = ts.flattenDiagnosticMessageText(found.messageText, "\n");
  const { line } = source.getLineAndCharacterOfPosition(found.start);
  if (line < HEAD.length) throw new Error(message);
  errors[line - HEAD.length].push(message);
}
console.log(JSON.stringify(errors));
