// Keeps the files that a game writes in the browser's database, each under its own key.

const KEPT = /^\/(data|game)\//;
const READ_ONLY = 69; // EROFS

const resultOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

/** The database and this game's files in it, or null if the browser refuses. */
export async function openStorage(id) {
  // /data has a folder for each game, as on a desktop. Any game may have a /game/save.esw.
  const keyOf = (path) => (path.startsWith("/game/") ? id + path : path);
  try {
    const opening = indexedDB.open("ecs-sprites", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    const database = await resultOf(opening), store = database.transaction("files").objectStore("files");
    const read = (folder) => resultOf(store.getAll(IDBKeyRange.bound(keyOf(folder), keyOf(`${folder}\uffff`))));
    return { database, keyOf, files: (await Promise.all(["/data/", "/game/"].map(read))).flat() };
  } catch {
    return null;
  }
}

/** Puts the stored files in Python's file system `FS`, and from then on stores each change. */
export function keepFiles(FS, storage, fail) {
  for (const { path, data, time } of storage?.files.splice(0) ?? []) {
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, data);
    FS.utime(path, time, time);
  }
  const changed = new Set(), { open, write, close, rename, unlink } = FS;
  const absolute = (path) => FS.analyzePath(path, true).path;
  const filesIn = (path) => FS.isDir(FS.lstat(path).mode)
    ? FS.readdir(path).filter((name) => !/^\.\.?$/.test(name)).flatMap((name) => filesIn(`${path}/${name}`))
    : [path];
  let refused = !storage;

  function refuse(error) {
    refused = true;
    fail(`The browser did not keep what the game saved: ${error?.message}`);
  }

  /** All that one call of Python changed goes in one transaction, so a reload never finds half of it. */
  function flush() {
    const paths = [...changed];
    changed.clear();
    try {
      const transaction = storage.database.transaction("files", "readwrite"), store = transaction.objectStore("files");
      transaction.onabort = () => refuse(transaction.error);
      for (const path of paths) {
        if (!FS.analyzePath(path).exists) store.delete(storage.keyOf(path));
        else store.put({ path, data: FS.readFile(path), time: +FS.stat(path).mtime }, storage.keyOf(path));
      }
      transaction.commit();
    } catch (error) {
      refuse(error);
    }
  }

  function note(path) {
    if (!KEPT.test(path) || !storage) return;
    if (!changed.size) queueMicrotask(flush);
    changed.add(path);
  }

  FS.open = (path, flags, mode) => {
    if (refused && flags & 3 && KEPT.test(FS.lookupPath(path, { parent: true }).path + "/")) throw new FS.ErrnoError(READ_ONLY);
    return open(path, flags, mode);
  };
  // A database or a log stays open until the tab is closed.
  FS.write = (stream, ...rest) => (note(FS.getPath(stream.node)), write(stream, ...rest));
  FS.close = (stream) => (stream.flags & 3 && note(FS.getPath(stream.node)), close(stream));
  FS.unlink = (path) => (note(absolute(path)), unlink(path));
  FS.rename = (from, to) => {
    filesIn(absolute(from) ?? from).forEach(note);
    rename(from, to);
    filesIn(absolute(to)).forEach(note);
  };
}
