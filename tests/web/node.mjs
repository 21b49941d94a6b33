// node.mjs SITE LOCK CHECKOUT OPTIONS...: runs pytest with the runtime and the packages of a built site.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [site, lock, checkout, ...options] = process.argv.slice(2);
const read = (name) => new Uint8Array(readFileSync(join(site, name)));
const { startPython } = await import(pathToFileURL(join(site, "python.js")));
const python = await startPython(`${site}/`, JSON.parse(lock), read("libraries.bin"));
python.unpackArchive(read("game.zip"), "zip", { extractDir: "/" });
for (const name of ["tests", "scenes", "docs"]) { // but not the package, which has the desktop's binaries
  python.FS.mkdirTree(`/checkout/${name}`);
  python.FS.mount(python.FS.filesystems.NODEFS, { root: join(checkout, name) }, `/checkout/${name}`);
}
python.FS.writeFile("/checkout/pyproject.toml", readFileSync(join(checkout, "pyproject.toml")));
python.FS.chdir("/checkout");
process.on("uncaughtException", (error) => (console.error(error.stack), process.exit(1)));
process.exit(python.runPython("import pytest; lambda options: int(pytest.main(list(options)))")(options));
