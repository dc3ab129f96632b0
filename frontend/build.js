// Bundles each src/NAME/main.ts into the app's static folder. `node build.js NAME` builds one.
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import process from "node:process";

import { build } from "esbuild";

const OUT = "../annotator/static/annotator/js";

process.chdir(import.meta.dirname);
const pages = readdirSync("src").filter((name) => existsSync(`src/${name}/main.ts`));
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !pages.includes(name));
if (unknown) {
  process.stderr.write(`There is no src/${unknown}/main.ts. Choose from: ${pages.join(", ")}.\n`);
  process.exit(1);
}

const { metafile } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: (wanted.length ? wanted : pages).map((name) => ({
    in: `src/${name}/main.ts`,
    out: name,
  })),
  outdir: OUT,
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  logLevel: "warning",
  metafile: true,
});

// The packages in a bundle ask that their licences go with it.
for (const [bundle, { inputs }] of Object.entries(metafile.outputs)) {
  const folders = Object.keys(inputs).flatMap((path) => /^node_modules\/[^/]+/.exec(path) ?? []);
  const licences = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split("/")[1]}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
  });
  if (licences.length) writeFileSync(`${bundle}.LICENSES.txt`, licences.join("\n\n"));
}

const htmx = (path) => readFileSync(`node_modules/htmx.org/${path}`, "utf8");
const { version } = JSON.parse(htmx("package.json"));
mkdirSync(OUT, { recursive: true });
writeFileSync(
  `${OUT}/htmx.min.js`,
  `/*! htmx ${version}\n\n${htmx("LICENSE")}*/\n${htmx("dist/htmx.min.js")}\n`,
);
