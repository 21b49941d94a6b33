// Starts the runtime's Python, in a page or under Node.
import { loadPyodide } from "./pyodide.js";
import createPyodideModule from "./pyodide.asm.js";

const UNPACK = `
import marshal, os
from compression import zstd

def unpack(packed):
    for place, data in marshal.loads(zstd.decompress(packed.to_bytes())).items():
        path = "/lib/python3.14/site-packages/" + place
        try:
            file = os.open(path, os.O_WRONLY | os.O_CREAT)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(path))
            file = os.open(path, os.O_WRONLY | os.O_CREAT)
        os.write(file, data)
        os.close(file)
    __import__("sys").path_importer_cache.clear()

unpack`;

/** `libraries` is a promise of the bytes of libraries.bin. */
export async function startPython(indexURL, lockFileContents, libraries) {
  // Saves go in /data. No thread can start, and nobody can answer `input`.
  const env = { HOME: "/data", ECS_SPRITES_DATA: "/data", ECS_SPRITES_THREADS: "1" };
  const options = { indexURL, packageBaseUrl: indexURL, lockFileContents, createPyodideModule, env };
  const python = await loadPyodide({ ...options, args: ["-B"], stdin: () => null });
  python.runPython(UNPACK, { globals: python.toPy({}) })(await libraries);
  return python;
}
