// Usage: node build.mjs OUTPUT
// Bundles the console, and writes its files as C++ constants for the manager.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";

const esbuild = await import("esbuild").catch(() => {
  throw new Error("The console's packages are missing. Run tools/setup, or npm ci in console/.");
});
const folder = dirname(fileURLToPath(import.meta.url));

// Their licences ask for this in every copy.
const notices = ["preact", "uplot"].map(
  (name) => `/*! ${name}\n${readFileSync(`${folder}/node_modules/${name}/LICENSE`, "utf8")}*/`,
);

const { outputFiles } = await esbuild.build({
  absWorkingDir: folder,
  entryPoints: ["src/app.tsx", "src/index.html", "src/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: notices.join("\n") },
  bundle: true,
  minify: true,
  target: "es2022",
  outdir: "unwritten",
  write: false,
});

const constants = outputFiles.map(({ path, text }) => {
  const name = basename(path).replace(".", "_");
  const size = Buffer.byteLength(text);
  return `constexpr std::string_view ${name}{R"embedded(${text})embedded", ${size}};\n`;
});
writeFileSync(process.argv[2], constants.join(""));
