// Keys, typed text, the pointer and pads, as events for ecs_sprites/web/host.py.

const BUTTONS = ["mouse_left", "mouse_right", "mouse_middle", "mouse_4", "mouse_5"];
const SIGNS = {
  "-": "minus", "=": "equal", "+": "plus", "[": "bracket_left", "]": "bracket_right", ";": "semicolon",
  "'": "apostrophe", "`": "grave", "\\": "backslash", ",": "comma", ".": "period", "/": "slash",
};
const OTHER_NAMES = { quote: "apostrophe", backquote: "grave" };
const WHEEL_NOTCH = 40; // pixels; a touchpad sends many small moves

/** As on the desktop, a letter or a sign goes by what is on the key, and any other key by its place. */
function nameOf({ code, key, shiftKey }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (key in SIGNS && !shiftKey && !/^(Digit|Numpad)/.test(code)) return SIGNS[key];
  const name = code
    .replace(/^(Key|Digit|Arrow)/, "").replace("Numpad", "Num").replace("Control", "Ctrl")
    .replace(/^(Shift|Ctrl|Alt)(.+)/, "$2$1").replace(/([a-z])([A-Z\d])/g, "$1_$2").toLowerCase();
  return OTHER_NAMES[name] ?? name;
}

export function listen(area, canvas, typing) {
  const events = [], down = new Map(), ending = new AbortController();
  let wantsText = false, wantsPads = false, pads = [], wheel = 0;
  const send = (...event) => events.push(event);
  const on = (target, kinds, handler) => {
    for (const kind of kinds.split(" ")) target.addEventListener(kind, handler, { passive: false, signal: ending.signal });
  };
  const press = (key, name) => down.has(key) || (down.set(key, name), send("key", name, true));
  const release = (key) => down.has(key) && (send("key", down.get(key), false), down.delete(key));
  const releaseAll = () => [...down.keys()].forEach(release);
  const focus = () => (window.focus(), wantsText ? typing.focus({ preventScroll: true }) : typing.blur());

  on(window, "keydown", (event) => {
    if (event.isComposing || event.key === undefined) return;
    const name = nameOf(event), isText = wantsText && (event.key.length < 3 || /^(Dead|Process|Unid)/.test(event.key));
    const isBrowsers = event.metaKey || /^f(5|11|12)$/.test(name) || (event.ctrlKey && /^[a-z\d]$|minus|equal|plus/.test(name));
    if (!isText && !isBrowsers) event.preventDefault();
    press(event.code, name);
    if (name == "backspace") send("text", "\b");
  });
  // While Command is down, macOS does not say that other keys come up.
  on(window, "keyup", (event) => (event.key == "Meta" ? releaseAll() : release(event.code)));
  on(window, "blur", releaseAll);
  on(document, "visibilitychange", releaseAll);
  on(typing, "input compositionend", (event) => {
    if (event.isComposing) return;
    send("text", typing.value);
    typing.value = "";
  });

  on(area, "pointerdown pointermove pointerup pointercancel", (event) => {
    if (!event.isPrimary) return;
    if (event.type == "pointerdown") area.setPointerCapture(event.pointerId);
    if (event.type != "pointermove") focus();
    const box = canvas.getBoundingClientRect();
    if (event.type != "pointercancel") send("point", (event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height);
    BUTTONS.forEach((name, bit) => (event.buttons >> bit & 1 ? press(name, name) : release(name)));
  });
  on(area, "pointerleave", () => send("leave"));
  on(area, "mousedown mouseup contextmenu", (event) => event.preventDefault());
  on(area, "wheel", (event) => {
    event.preventDefault();
    wheel += event.deltaMode ? event.deltaY * WHEEL_NOTCH : event.deltaY;
    if (Math.abs(wheel) < WHEEL_NOTCH) return;
    press("wheel", wheel < 0 ? "wheel_up" : "wheel_down");
    release("wheel");
    wheel = 0;
  });

  function readPads() {
    const before = pads;
    try {
      pads = [...navigator.getGamepads()].filter((pad) => pad?.connected);
    } catch {
      pads = []; // a frame may be forbidden them
    }
    for (const { index } of before) if (!pads.some((pad) => pad.index == index)) send("pad", index, null, []);
    for (const pad of pads) send("pad", pad.index, pad.buttons.map((button) => button.value), [...pad.axes]);
  }

  return {
    send,
    stop: () => ending.abort(),
    want(text, controllers) {
      const changes = text != wantsText;
      [wantsText, wantsPads] = [text, controllers];
      if (changes && document.hasFocus()) focus();
    },
    /** The events since the last call, as JSON. */
    take() {
      if (wantsPads) readPads();
      return JSON.stringify(events.splice(0));
    },
  };
}
