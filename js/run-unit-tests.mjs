// Bundles tests/unit/*.test.ts into a temporary directory and runs them with `node --test`.
// Arguments are passed to Node: `npm test -- --test-name-pattern=patchJson`.
import { spawnSync } from "node:child_process";
import { globSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";

const BROWSER_STUBS = "tests/unit/support/browserStubs.ts";
/** Imports that need a browser, each with the module that replaces it. */
const REPLACEMENTS = [
  // `shared.ts` also exports components; the catalog's models use only its JSON functions.
  { importer: /catalog.\w+\.ts$/, filter: /^\.\.\/shared$/, target: "src/transport/json.ts" },
  { importer: /markdown.code\.tsx$/, filter: /^(preact|\.\/codeLines)$/, target: BROWSER_STUBS },
  { importer: /markdown.formula\.ts$/, filter: /\/lazy$/, target: BROWSER_STUBS },
];

const replaceBrowserImports = {
  name: "replace-browser-imports",
  setup(plugin) {
    for (const { importer, filter, target } of REPLACEMENTS) {
      plugin.onResolve({ filter }, (request) =>
        importer.test(request.importer) ? { path: join(import.meta.dirname, target) } : null,
      );
    }
  },
};

const entryPoints = globSync(join(import.meta.dirname, "tests/unit/*.test.ts"));
if (!entryPoints.length) throw new Error("No file matches tests/unit/*.test.ts.");

using outputDirectory = mkdtempDisposableSync(join(tmpdir(), "atlas-unit-tests-"));
await build({
  entryPoints,
  outdir: outputDirectory.path,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  format: "esm",
  platform: "node",
  sourcemap: "inline",
  sourcesContent: false,
  loader: { ".css": "text" },
  plugins: [replaceBrowserImports],
});
const { status } = spawnSync(
  process.execPath,
  ["--enable-source-maps", "--test", ...process.argv.slice(2), "*.test.mjs"],
  {
    cwd: outputDirectory.path,
    stdio: "inherit",
    // Formats depend on the locale. A negative UTC offset exposes dates that are parsed as UTC.
    env: { ...process.env, LC_ALL: "en_US.UTF-8", TZ: "America/Los_Angeles" },
  },
);
process.exitCode = status ?? 1;
