// Plays the mixer's one stream, as buffers that are queued end to end.

const RATE = 44100;
const LEAST = 1024; // frames in a buffer
const AHEAD = 0.08, FURTHEST = 0.3; // seconds of sound in hand: at first, and after many gaps

let context = null, end = 0, ahead = AHEAD;

document.addEventListener("visibilitychange", () => (document.hidden ? context?.suspend() : context?.resume()));

export const speaker = {
  /** A browser plays nothing until the player makes a gesture. */
  wake() {
    if (context?.state == "suspended" && !document.hidden) context.resume();
  },

  /** How many frames the queue has room for; -1 while nothing can be heard. */
  soundWanted() {
    context ??= new AudioContext({ sampleRate: RATE });
    if (context.state != "running") return -1;
    const now = Math.ceil(context.currentTime * RATE);
    if (end < now) { // a slow frame left a gap
      if (end) ahead = Math.min(ahead + 0.01, FURTHEST);
      end = now + LEAST / 2;
    } else ahead = Math.max(ahead - 0.00002, AHEAD);
    const room = Math.floor(now + ahead * RATE - end);
    return room < LEAST ? 0 : room;
  },

  /** `frames` is an array of 16-bit samples, left and right. */
  playSound(frames) {
    const view = frames.getBuffer(), samples = view.data, length = samples.length / 2;
    const buffer = context.createBuffer(2, length, RATE);
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let at = 0; at < length; at++) channel[at] = samples[2 * at + side] / 32768;
    }
    view.release();
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(end / RATE);
    end += length;
    source.stop((end + 1) / RATE); // one that starts late would else sound on top of the next
  },
};
