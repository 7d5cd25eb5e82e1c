// Runs test/NAME.test.ts. Node 20 cannot load TypeScript, so it is bundled first.
import { build } from "esbuild";

const name = process.argv[2];
const outfile = `dist/${name}.test.cjs`;
await build({
  entryPoints: [`test/${name}.test.ts`],
  outfile,
  bundle: true,
  platform: "node",
  packages: "external",
  sourcemap: "inline",
});
process.setSourceMapsEnabled(true);
await import(`../${outfile}`);
