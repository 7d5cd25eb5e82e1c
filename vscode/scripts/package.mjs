// Builds a .vsix that carries the shout binary for one platform.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const targets = {
  "linux-x64": { GOOS: "linux", GOARCH: "amd64" },
  "linux-arm64": { GOOS: "linux", GOARCH: "arm64" },
  "darwin-x64": { GOOS: "darwin", GOARCH: "amd64" },
  "darwin-arm64": { GOOS: "darwin", GOARCH: "arm64" },
};
const root = fileURLToPath(new URL("..", import.meta.url));

/** Bundles the extension, with the notices that the bundled packages' licences ask for. */
async function bundle(dir) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["src/extension.ts"],
    outdir: dir,
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const notices = [...new Set(packages)].flatMap((path) =>
    readdirSync(join(root, path))
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `${path.split("node_modules/").at(-1)}\n\n${readFileSync(join(root, path, name), "utf8")}`),
  );
  writeFileSync(join(dir, "third-party-notices.txt"), notices.join("\n\n"));
}

const { values } = parseArgs({ options: { target: { type: "string" }, out: { type: "string" } } });
const target = values.target ?? `${process.platform}-${process.arch}`;
if (!Object.hasOwn(targets, target)) {
  console.error(`cannot package for ${target}; --target takes ${Object.keys(targets).join(", ")}`);
  process.exit(2);
}
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
// npm runs a script in the package's directory, and notes where it was called from.
const out = values.out
  ? resolve(process.env.INIT_CWD ?? ".", values.out)
  : join(root, `shout-${version}-${target}.vsix`);

// A directory for each build, so that builds side by side cannot swap binaries.
const stage = mkdtempSync(join(tmpdir(), "shout-vsix-"));
try {
  for (const name of ["package.json", "README.md", "language-configuration", "snippets.json", "syntaxes"]) {
    cpSync(join(root, name), join(stage, name), { recursive: true });
  }
  await bundle(join(stage, "dist"));
  execFileSync("go", ["build", "-trimpath", "-ldflags=-s -w", "-o", join(stage, "bin", "shout"), "./cmd/shout"], {
    cwd: join(root, ".."),
    env: { ...process.env, ...targets[target], CGO_ENABLED: "0" },
    stdio: "inherit",
  });
  mkdirSync(dirname(out), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath: out,
    target,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
