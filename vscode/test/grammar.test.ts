import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

// Stands in for VS Code's shell grammar. Its quotes span lines, so any that leaks out of a command shows.
const shell = {
  scopeName: "source.shell",
  patterns: [
    { name: "string.shell", begin: "'", end: "'" },
    { name: "keyword.shell", match: "\\bdone\\b" },
  ],
};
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
  "meta.mark": "mark",
  comment: "comment",
  "meta.directive": "directive",
  "keyword.control.prompt": "command",
  "keyword.control.continuation": "continuation",
  "constant.numeric.status": "status",
  "keyword.control.stderr": "stderr",
  "string.unquoted.output": "output",
  invalid: "invalid",
};

const has = (token: Token, prefix: string) => token.scopes.some((scope) => scope.startsWith(prefix));

function kindOf(tokens: Token[]): string {
  const first = tokens.find(({ text }) => text.trim());
  if (!first) return "blank";
  if (tokens.some((token) => has(token, "meta.input"))) return "input";
  return Object.entries(kindsByScope).find(([prefix]) => has(first, prefix))?.[1] ?? "text";
}

/** Checks lines that are written as "kind text". */
async function check(labelled: string[], scope?: string): Promise<void> {
  const lines = labelled.map((line) => line.slice(line.indexOf(" ") + 1));
  const actual = (await tokenize(lines, scope)).map((tokens, n) => `${kindOf(tokens)} ${lines[n]}`);
  assert.deepEqual(actual, labelled);
}

const samples = "../testdata/grammar";
for (const name of readdirSync(samples).filter((name) => name.endsWith(".kinds"))) {
  test(`agrees with the parser on ${name}`, async () => {
    const read = (name: string) => readFileSync(`${samples}/${name}`, "utf8").trimEnd().split("\n");
    const [lines, kinds] = [read(name.replace(/kinds$/, "shout")), read(name)];
    assert.equal(lines.length, kinds.length);
    await check(lines.map((line, n) => `${kinds[n]} ${line}`));
  });
}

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

test("leaves a command's plain arguments out of the shell grammar, which would take them for a command", async () => {
  const tokens = (await tokenize(["$ todo done 1; done"])).flat();
  assert.equal(tokens.find((token) => has(token, "entity.name.function"))?.text, "todo");
  assert.equal(tokens.filter((token) => has(token, "keyword.shell")).length, 1);
});

test("takes the newer directives for output below the first command", async () => {
  const lines = ["@isolate", "@copy a", "@stderr", "@pattern A a+", "@var B", "@tty 20x4"];
  await check([
    "directive @def a b \\",
    ...lines.map((line) => `directive ${line}`),
    "text @ttys",
    "command $ true",
    ...lines.map((line) => `output ${line}`),
  ]);
});

test("knows a mark by its word", () =>
  check([
    ...["timeout 5s", "skip", "require it's", "eventually", "unordered"].map((mark) => `mark #: ${mark}`),
    "command $ true",
    "mark #: optional",
    "mark #: repeated",
    "output a",
    "comment #: skipped",
    "comment # : skip",
    "output  #: skip",
  ]));

test("shows standard error and input only in a file that has switched them on", async () => {
  const errors = ["2> a ...", "2>", "2> a+ (re)"];
  const inputs = ["Name? (type (a) b)", "(press Ctrl-d)"];
  const neither = ["2>a", "\\2> a", "a 2> b", "a(type b)", "(type a) b", "a (type b) (esc)", "a (type b) (re)"];
  const all = (kind: string, lines: string[]) => lines.map((line) => `${kind} ${line}`);
  const command = ["command $ cat 2> a (type b)", ...all("output", neither)];
  await check([...command, ...all("output", ["@stderr", "@tty", ...errors, ...inputs])]);
  await check([
    "directive @stderr",
    "directive @var A",
    ...command,
    ...all("stderr", errors),
    ...all("output", inputs),
  ]);
  await check(["directive @var A", "directive @tty", ...command, ...all("output", errors), ...all("input", inputs)]);
});

test("marks a name in braces only in a file that declares names", async () => {
  const placeholders = async (directive: string) =>
    (await tokenize([directive, "$ true", `\${A}s \\\${B} $C`]))
      .flat()
      .flatMap((token) => (has(token, "variable.other.placeholder") ? token.text : []));
  assert.deepEqual(await placeholders("@pattern A a+"), [`\${A}`]);
  assert.deepEqual(await placeholders("@var A"), [`\${A}`]);
  assert.deepEqual(await placeholders("@env A=1"), []);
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
