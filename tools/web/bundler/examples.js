// Turns the example files into what the app's gallery offers.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

function readExample(path) {
  const text = readFileSync(path, "utf8");
  // The opening comment says what it does, and then how to apply it from a terminal.
  const [header] = /^(#.*\n)*/.exec(text);
  const [summary] = header
    .replace(/^# ?/gm, "")
    .replace(/\s+/g, " ")
    .match(/^.*?\.(?= |$)/) ?? [""];
  const documents = text
    .slice(header.length)
    .split(/^---\n/m)
    .map((yaml) => ({ kind: "automation", ...parse(yaml), yaml }));
  const automation = documents.find(({ kind }) => kind === "automation");
  if (!automation) return [];
  const { name, title = name, stimulus = {}, yaml } = automation;
  const companions = documents
    .filter((one) => one !== automation)
    .map(({ kind, name, yaml }) => ({ kind, name, yaml }));
  return [{ name, title, summary, stimulus, yaml, companions }];
}

export function readExamples(source) {
  const folder = join(source, "../../examples");
  const names = readdirSync(folder)
    .filter((name) => name.endsWith(".yaml"))
    .sort();
  return [join(source, "hello.yaml"), ...names.map((name) => join(folder, name))].flatMap(
    readExample,
  );
}
