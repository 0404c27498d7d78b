// Follows the running surveys. The page asks for each state, and a state is younger than its request. So
// the age of that request bounds the age of what is shown, whatever the network has done.

import { get } from "./api.js";
import { bytes } from "./dom.js";
import { NOT_LOOKED_AT, NO_LEVEL } from "./paint.js";

const STALE = 1500; // ms; a healthy link stays under 500
const GIVE_UP = 4000; // ms without an answer, after which the socket is replaced
const RETRY = 500;

export const feed = {
  state: null, // the latest message
  fresh: false, // whether that may be shown as live
  trouble: "", // why not
  detail: null, // the map and the agents of the survey that is `shown`
  shown: "",
  listeners: new Set(),
};

// The first clock stops while a tablet sleeps, and the second can be set back, so both are read.
const now = () => [performance.now(), Date.now()];
const since = (then) => Math.max(...now().map((time, clock) => time - then[clock]));

let socket = null;
let asked = now();
let answered = asked;
let refusal = "";

export function follow() {
  connect();
  setInterval(watch, 100);
  document.addEventListener("visibilitychange", watch);
}

function connect() {
  const own = (socket = new WebSocket(new URL("feed", location.href.replace(/^http/, "ws").split("#")[0])));
  asked = now();
  own.onopen = ask;
  own.onclose = drop;
  own.onmessage = ({ data }) => {
    [answered, refusal] = [asked, ""];
    feed.state = JSON.parse(data);
    merge(feed.state.detail);
    ask();
    tell(since(answered) < STALE);
  };
}

function ask() {
  asked = now();
  socket.send(document.hidden ? "" : feed.shown);
}

function drop() {
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
  tell(false);
  setTimeout(connect, RETRY);
  // A socket is never told why it was refused.
  get("about").catch((error) => {
    refusal = error.status === 403 ? error.message : "";
    if (!feed.fresh) tell(false);
  });
}

function watch() {
  if (feed.fresh && since(answered) >= STALE) tell(false);
  if (socket && since(asked) > GIVE_UP) drop();
}

function tell(fresh) {
  feed.fresh = fresh;
  feed.trouble = fresh ? "" : refusal || "No contact with the console. Nothing here is live. Trying again…";
  for (const listener of [...feed.listeners]) listener();
}

/** Apply a message's changes. A new `setup` begins a survey afresh. */
function merge(changes) {
  if (!changes) return void (feed.detail = null);
  if (changes.setup) {
    const { rows, columns } = changes.setup.plot;
    const states = new Uint8Array(rows * columns).fill(NOT_LOOKED_AT);
    const scores = new Uint8Array(rows * columns).fill(NO_LEVEL);
    feed.detail = {
      id: changes.id,
      setup: changes.setup,
      states,
      scores,
      detections: [],
      agents: new Map(),
      maps: 0,
    };
  }
  const detail = feed.detail;
  if (changes.cells) {
    detail.states.set(bytes(changes.cells.states), changes.cells.first);
    detail.scores.set(bytes(changes.cells.scores), changes.cells.first);
    detail.maps += 1;
  }
  detail.head = changes.head;
  detail.detections = changes.detections ?? detail.detections;
  for (const [name, report] of Object.entries(changes.agents)) detail.agents.set(name, report);
}
