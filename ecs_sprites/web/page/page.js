// Loads the game, and gives ecs_sprites/web/host.py a canvas and a frame to fill.
import { listen } from "./input.js";
import { startPython } from "./python.js";
import { speaker } from "./sound.js";
import { keepFiles, openStorage } from "./storage.js";

const element = (selector) => document.querySelector(selector);
const settings = JSON.parse(document.body.dataset.settings);
const bar = element("progress"), area = element("#screen"), canvas = element("canvas");
const pen = canvas.getContext("2d", { alpha: false });

/** Starts to fetch the large files. Each is the promise of a response that moves the bar as it is read. */
function download() {
  const files = Object.entries(settings.files);
  bar.max = 1.2 * files.reduce((sum, [, file]) => sum + file.size, 0); // the rest is Python's start
  return Object.fromEntries(files.map(([name, file]) => [name, (async () => {
    const response = await fetch(`${name}?${file.version}`);
    if (!response.ok) throw new Error(`the server gave ${response.status} for ${name}`);
    const chunks = [], reader = response.body.getReader();
    for (let part; !(part = await reader.read()).done; bar.value += part.value.length) chunks.push(part.value);
    const whole = new Blob(chunks, { type: "application/wasm" }); // whatever the server called it
    if (whole.size != file.size) throw new Error(`${name} is cut short or of another build; reload the page`);
    return new Response(whole);
  })()]));
}

async function load() {
  const storage = openStorage(settings.id), files = download(), realFetch = fetch;
  const bytes = async (name) => new Uint8Array(await (await files[name]).arrayBuffer());
  // Pyodide fetches two of them itself, with no progress to show, and never ends if that fails.
  globalThis.fetch = (url, options) => files[String(url).split("/").pop()] ?? realFetch(url, options);
  const starting = startPython(new URL(".", import.meta.url).href, settings.lock, bytes("libraries.bin"));
  const [python] = await Promise.all([starting, ...Object.values(files)]);
  globalThis.fetch = realFetch;
  python.unpackArchive(await bytes("game.zip"), "zip", { extractDir: "/" });
  return [python, await storage];
}

function show(pixels, width, height, square) {
  if (canvas.width != width || canvas.height != height) Object.assign(canvas, { width, height });
  // Each drawn pixel is a whole square of the screen's own, so nothing is blurred.
  canvas.style.width = `${(width * square) / devicePixelRatio}px`;
  canvas.style.height = `${(height * square) / devicePixelRatio}px`;
  const view = pixels.getBuffer("u8clamped");
  pen.putImageData(new ImageData(view.data, width, height), 0, 0);
  view.release();
  bar.hidden = true;
}

function setIcon(png) {
  element("link").href = URL.createObjectURL(new Blob([png.toJs()], { type: "image/png" }));
}

export async function main(fail) {
  const input = listen(area, canvas, element("#typing")), button = element("#fullscreen");
  let wantsFullscreen = false, last = null;
  const followFullscreen = () => {
    if (!document.fullscreenEnabled || wantsFullscreen == !!document.fullscreenElement) return;
    // A browser refuses until the player makes a gesture, and then this is called again.
    (wantsFullscreen ? document.documentElement.requestFullscreen() : document.exitFullscreen()).catch(() => {});
  };
  const dress = (json) => {
    const wanted = JSON.parse(json);
    document.title = wanted.title;
    area.style.cursor = wanted.hideCursor ? "none" : "";
    input.want(wanted.wantsText, wanted.wantsPads);
    wantsFullscreen = wanted.fullscreen;
    followFullscreen();
  };
  for (const gesture of ["keydown", "pointerdown", "pointerup"]) {
    addEventListener(gesture, () => (speaker.wake(), wantsFullscreen && followFullscreen()), true);
  }
  button.onclick = () => ((wantsFullscreen = !document.fullscreenElement), followFullscreen(), button.blur());
  element("#again").onclick = () => location.reload();
  document.addEventListener("fullscreenchange", () => {
    wantsFullscreen = !!document.fullscreenElement;
    input.send("fullscreen", wantsFullscreen);
  });
  document.addEventListener("visibilitychange", () => (last = null));

  const [python, storage] = await load();
  globalThis.python = python; // for the browser's console
  keepFiles(python.FS, storage, fail);
  python.registerJsModule("page", { show, dress, setIcon, fail, ...speaker });
  const play = python.pyimport("ecs_sprites.web.host").start(settings.script);
  const frame = (now) => {
    let goesOn = !!play;
    try {
      if (play && !document.hidden) {
        const size = area.getBoundingClientRect();
        const [width, height] = [size.width, size.height].map((side) => Math.round(side * devicePixelRatio));
        goesOn = play((now - (last ?? now)) / 1000, width, height, input.take());
        last = now;
      }
    } catch (error) {
      goesOn = false;
      fail(`The game has crashed: ${error.message}`);
    }
    if (goesOn) return requestAnimationFrame(frame);
    input.stop();
    bar.hidden = true;
    element("#again").hidden = !element("#error").hidden;
  };
  button.hidden = !document.fullscreenEnabled;
  requestAnimationFrame(frame);
}
