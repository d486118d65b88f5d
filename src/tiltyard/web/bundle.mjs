// Bundles codemirror.mjs into the page, headed by the name, version and license of each package in it.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile, outputFiles } = await build({
  entryPoints: ["src/tiltyard/web/codemirror.mjs"],
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  write: false,
});
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}`;
});
writeFileSync(
  "src/tiltyard/web/static/vendor/codemirror.js",
  `/*!\n${notices.join("\n\n")}*/\n${outputFiles[0].text}`,
);
