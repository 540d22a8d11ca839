// The bundled libraries' licences ask that their text goes wherever their code does.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export function readLicenses(source, inputs) {
  const packages = inputs.flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const texts = [...new Set(packages)].sort().map((folder) => {
    const file = readdirSync(join(source, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file`);
    return `== ${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(join(source, folder, file), "utf8")}`;
  });
  return texts.join("\n");
}
