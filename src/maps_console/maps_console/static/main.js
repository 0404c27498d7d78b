// Chooses the page from the address, and keeps the header up to date.

import { updateBars } from "./bar.js";
import { comparePage } from "./compare.js";
import { fill, setText } from "./dom.js";
import { feed, follow } from "./feed.js";
import { livePage } from "./live.js";
import { runPage } from "./run.js";
import { runsPage } from "./runs.js";
import { swarmPage } from "./swarm.js";

// Each is called with its element, the values in the address, and a signal that fires when it is left.
const PAGES = new Map([
  ["live", [livePage, "live", "Survey"]],
  ["runs", [runsPage, "runs", "Runs"]],
  ["run", [runPage, "runs", "Run"]],
  ["compare", [comparePage, "runs", "Two runs"]],
  ["swarm", [swarmPage, "swarm", "Swarm"]],
]);
const view = document.getElementById("view");
const top = document.getElementById("top");
let leaving = new AbortController();
let chosen = false;

function route() {
  const [name, query] = location.hash.slice(2).split("?");
  chosen = PAGES.has(name);
  if (!chosen) {
    if (feed.state)
      location.replace(feed.state.surveys.length + feed.state.elsewhere.length ? "#/live" : "#/runs");
    return;
  }
  leaving.abort();
  leaving = new AbortController();
  const [page, section, title] = PAGES.get(name);
  const element = document.createElement("div");
  for (const item of top.querySelectorAll("nav a"))
    item.ariaCurrent = item.hash === `#/${section}` ? "page" : null;
  document.title = `${title} · MAPS console`;
  fill(view, element);
  scrollTo(0, 0);
  page(element, new URLSearchParams(query), leaving.signal);
}

// The secret is now in a cookie, and should not be on show in the address bar.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);
addEventListener("hashchange", () => {
  route();
  view.focus({ preventScroll: true });
});
new ResizeObserver(() =>
  document.documentElement.style.setProperty("--top", `${top.offsetHeight}px`),
).observe(top);
feed.listeners.add(() => {
  setText(document.getElementById("connection"), feed.trouble);
  updateBars(document.getElementById("bars"));
  if (!chosen) route();
});
follow();
route();
