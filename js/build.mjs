// Bundles the front end. `node build.mjs` writes the package's static directory;
// `node build.mjs OUT ENTRY [CHUNK...]` writes one page script and the named chunks, for tests.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join, parse } from "node:path";
import { build } from "esbuild";

const projectDirectory = import.meta.dirname;
const entriesDirectory = join(projectDirectory, "src/entries");
const FIRST_PAINT_BUDGET_BYTES = 250_000;
const SCRIPT_BUDGET_BYTES = 250_000;
const commonOptions = { bundle: true, minify: true, write: false, target: "es2024", legalComments: "none" };

/** Imports a stylesheet as minified text, so that it is bundled into the importing script. */
const cssAsText = {
  name: "css-as-text",
  setup(plugin) {
    plugin.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...commonOptions, target: "chrome110", entryPoints: [path] });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

/** Marks Preact and `shared.ts` as external in a chunk: the script that loads it provides them. */
const externalizeShared = {
  name: "externalize-shared",
  setup(plugin) {
    plugin.onResolve({ filter: /^(preact(\/|$)|@preact\/signals$)/ }, ({ path }) => ({
      path,
      external: true,
    }));
    plugin.onResolve({ filter: /^\.\.?\/(\.\.\/)*shared$/ }, ({ importer }) =>
      importer.includes("node_modules") ? null : { path: "shared", external: true },
    );
  },
};

const moduleOptions = { format: "esm", plugins: [cssAsText] };
const chunkOptions = {
  format: "cjs",
  plugins: [cssAsText, externalizeShared],
  banner: { js: "export default function(require){const module={exports:{}},exports=module.exports;" },
  footer: { js: "return module.exports}" },
};

/** The directory of each bundled library, by package name. */
const libraryDirectories = new Map();

async function readLicence([name, directory]) {
  const file = (await readdir(directory)).find((fileName) => /^licen[cs]e/i.test(fileName));
  return `${name}\n\n${await readFile(join(directory, file), "utf8")}`;
}

async function bundleEntry(entry, options, outputDirectory) {
  const { outputFiles, metafile } = await build({
    ...commonOptions,
    ...options,
    entryPoints: [entry],
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const library = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input);
    if (library) libraryDirectories.set(library[1], library[0]);
  }
  const { contents } = outputFiles[0];
  await writeFile(join(outputDirectory, `${parse(entry).name}.js`), contents);
  return contents.length;
}

function assertWithinBudget(budget, bytes, label) {
  if (bytes > budget) throw new Error(`${label} takes ${bytes} bytes of script; the budget is ${budget}.`);
}

async function buildPackage(outputDirectory) {
  const createBundler = (options) => async (entry) => {
    const bytes = await bundleEntry(join(entriesDirectory, entry), options, outputDirectory);
    assertWithinBudget(SCRIPT_BUDGET_BYTES, bytes, entry);
    return bytes;
  };
  const [loaderBytes, widgetBytes] = await Promise.all([
    ...["loader.ts", "widget.tsx", "player.tsx", "boot.ts", "pins.ts"].map(createBundler(moduleOptions)),
    ...chunks.map(createBundler(chunkOptions)),
  ]);
  assertWithinBudget(FIRST_PAINT_BUDGET_BYTES, loaderBytes + widgetBytes, "The first paint");
  const licences = await Promise.all([...libraryDirectories].sort().map(readLicence));
  await writeFile(join(outputDirectory, "LICENSES.txt"), licences.join("\n\n---\n\n"));
}

async function buildTestPage(outputDirectory, entry, chunkNames) {
  const requestedChunks = chunks.filter((chunk) => chunkNames.includes(parse(chunk).name));
  await bundleEntry(entry, moduleOptions, outputDirectory);
  await Promise.all(
    requestedChunks.map((chunk) => bundleEntry(join(entriesDirectory, chunk), chunkOptions, outputDirectory)),
  );
}

const chunks = (await readdir(join(entriesDirectory, "chunks"))).map((file) => join("chunks", file));
const [outputDirectory = join(projectDirectory, "../src/atlas_widgets/static"), testEntry, ...chunkNames] =
  process.argv.slice(2);
await mkdir(outputDirectory, { recursive: true });
await (testEntry ? buildTestPage(outputDirectory, testEntry, chunkNames) : buildPackage(outputDirectory));
