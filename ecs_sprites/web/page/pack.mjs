// Runs pack.py in Pyodide, and lends it the disk.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { constants, zstdCompressSync } from "node:zlib";

const [pyodide, script, output] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(pyodide, "pyodide.mjs")));
const python = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } }); // columns in tracebacks only add to the size
python.registerJsModule("disk", {
  job: readFileSync(join(output, "job.json"), "utf8"),
  lock: readFileSync(join(pyodide, "pyodide-lock.json"), "utf8"),
  read: (path) => new Uint8Array(readFileSync(path)),
  write: (name, bytes) => writeFileSync(join(output, name), bytes.toJs()),
  writeCompressed(name, bytes) {
    const params = { [constants.ZSTD_c_compressionLevel]: 18 };
    writeFileSync(join(output, name), zstdCompressSync(bytes.toJs(), { params }));
  },
});
try {
  python.runPython(readFileSync(script, "utf8"));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
