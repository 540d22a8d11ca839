// Plain's package holds its schema only as the declarations that were generated from it.
// This turns them back into a schema that the reference GraphQL validator takes.

import { buildSchema } from "graphql";
import ts from "typescript";

/** In GraphQL's notation, where a type is nullable unless it ends in `!`. */
function spell(type) {
  if (ts.isIndexedAccessTypeNode(type)) return `${type.objectType.indexType.literal.text}!`;
  const name = type.typeName.text;
  const inner = type.typeArguments && spell(type.typeArguments[0]);
  if (name === "Maybe" || name === "InputMaybe") return inner.slice(0, -1);
  return name === "Array" ? `[${inner}]!` : `${name}!`;
}

const capitalised = (name) => name[0].toUpperCase() + name.slice(1);
const bare = (spelling) => spelling.replace(/[[\]!]/g, "");

/** A type that implements an interface is declared as `Interface & {…}`. */
function membersOf(type) {
  const literal = ts.isIntersectionTypeNode(type) ? type.types.at(-1) : type;
  return literal.members.filter(({ name }) => name.text !== "__typename");
}

export function schemaOf(declarations) {
  const { statements } = ts.createSourceFile("schema.d.ts", declarations, ts.ScriptTarget.Latest);
  const declared = new Map(
    statements.filter(ts.isTypeAliasDeclaration).map(({ name, type }) => [name.text, type]),
  );
  const definitions = [];
  const seen = new Set(["ID", "String", "Int", "Float", "Boolean"]);
  const pending = [];

  function refer(spelling, keyword) {
    const name = bare(spelling);
    if (!seen.has(name)) pending.push([name, keyword]);
    seen.add(name);
    return spelling;
  }

  function field(owner, { name, type }, keyword) {
    const takes = keyword === "type" && declared.get(`${owner}${capitalised(name.text)}Args`);
    const list = takes ? `(${membersOf(takes).map((one) => field(owner, one, "input"))})` : "";
    return `${name.text}${list}: ${refer(spell(type), keyword)}`;
  }

  function define(name, keyword) {
    const type = declared.get(name);
    if (!type) return `scalar ${name}`;
    if (ts.isTypeLiteralNode(type) || ts.isIntersectionTypeNode(type))
      return `${keyword} ${name} {${membersOf(type).map((one) => field(name, one, keyword))}}`;
    const parts = ts.isUnionTypeNode(type) ? type.types : [type];
    if (ts.isLiteralTypeNode(parts[0]))
      return `enum ${name} {${parts.map(({ literal }) => literal.text)}}`;
    return `union ${name} = ${parts.map((part) => refer(bare(spell(part)), "type")).join("|")}`;
  }

  refer("Query", "type");
  refer("Mutation", "type");
  while (pending.length > 0) definitions.push(define(...pending.pop()));
  return buildSchema(definitions.join("\n"));
}
