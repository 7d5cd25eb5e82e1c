import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

// Stands in for VS Code's shell grammar. Its quotes span lines, so any that leaks out of a command shows.
const shell = { scopeName: "source.shell", patterns: [{ name: "string.shell", begin: "'", end: "'" }] };
const sources: Record<string, string> = {
  "source.shout": readFileSync("syntaxes/shout.tmLanguage.json", "utf8"),
  "source.shout.cram": readFileSync("syntaxes/cram.tmLanguage.json", "utf8"),
  "source.shell": JSON.stringify(shell),
};
const registry = new Registry({
  onigLib: loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm")).then(() => ({
    createOnigScanner: (patterns) => new OnigScanner(patterns),
    createOnigString: (text) => new OnigString(text),
  })),
  loadGrammar: async (scope) => parseRawGrammar(sources[scope] ?? "", "grammar.json"),
});

interface Token {
  text: string;
  scopes: string[];
}

async function tokenize(lines: string[], scope = "source.shout"): Promise<Token[][]> {
  const grammar = await registry.loadGrammar(scope);
  assert.ok(grammar);
  let stack = INITIAL;
  return lines.map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({ text: line.slice(startIndex, endIndex), scopes }));
  });
}

const kindsByScope = {
  "markup.heading": "heading",
  comment: "comment",
  "meta.directive": "directive",
  "keyword.control.prompt": "command",
  "keyword.control.continuation": "continuation",
  "constant.numeric.status": "status",
  "string.unquoted.output": "output",
  invalid: "invalid",
};

const has = (token: Token, prefix: string) => token.scopes.some((scope) => scope.startsWith(prefix));

function kindOf(tokens: Token[]): string {
  const first = tokens.find(({ text }) => text.trim());
  if (!first) return "blank";
  return Object.entries(kindsByScope).find(([prefix]) => has(first, prefix))?.[1] ?? "text";
}

/** Checks lines that are written as "kind text". */
async function check(labelled: string[], scope?: string): Promise<void> {
  const lines = labelled.map((line) => line.slice(line.indexOf(" ") + 1));
  const actual = (await tokenize(lines, scope)).map((tokens, n) => `${kindOf(tokens)} ${lines[n]}`);
  assert.deepEqual(actual, labelled);
}

test("agrees with the parser on the shared sample", async () => {
  const read = (name: string) => readFileSync(`../testdata/grammar/${name}`, "utf8").trimEnd().split("\n");
  const [lines, kinds] = [read("sample.shout"), read("sample.kinds")];
  assert.equal(lines.length, kinds.length);
  await check(lines.map((line, n) => `${kinds[n]} ${line}`));
});

test("continues only a command that is open", async () => {
  const open = ["a &&", "a | # why", "f() {", "x=$(a", 'a "b', "a `b", "a; if b; then", "while a; do", "case a in"];
  const closed = [
    "a &",
    "a # it's",
    "a <<<b",
    "f() { a; }",
    'a "$(b)" \\\\',
    "echo if for",
    "if a; then b; fi",
    "echo $# '|'",
  ];
  await check([
    ...open.flatMap((command) => [`command $ ${command}`, "continuation > b"]),
    ...closed.flatMap((command) => [`command $ ${command}`, "output > b"]),
  ]);
});

test("ends what is left open at the next command", () =>
  check([
    "text A title",
    "directive @def a it's \\",
    "command $ echo 'open",
    "output text",
    "invalid @env LATE=1",
    "command $ true",
  ]));

test("embeds shell in commands, and marks patterns in output", async () => {
  const tokens = (await tokenize(["@def a b 'c'", "$ d 'e'", "f ... $PORT $PORTS \\..."])).flat();
  const text = (prefix: string) => tokens.flatMap((token) => (has(token, prefix) ? token.text : [])).join("");
  assert.equal(text("entity.name.function"), "ad");
  assert.equal(text("string.shell"), "'c''e'");
  assert.equal(text("keyword.other.wildcard"), "...");
  assert.equal(text("variable.other.placeholder"), "$PORT");
});

test("reads cram files", () =>
  check(
    [
      "comment Prose",
      "command   $ echo 'a",
      "continuation   > b'",
      "output   a* (glob)",
      "status   [1]",
      "comment $ prose",
    ],
    "source.shout.cram",
  ));
