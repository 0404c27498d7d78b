// Plays one swarm episode. The console works it all out first, so it can be paused and wound back.

import { get } from "./api.js";
import { button, bytes, field, fill, form, h, numberInput, select, setText, showing, tiles } from "./dom.js";
import { contextOf } from "./paint.js";

const FRAME_TIME = 60; // ms
const FLOOR = [
  [158, 164, 172, 255],
  [250, 250, 247, 255],
]; // black is drawn grey, so that the robots show on it
const LOOKS = {
  undecided: { words: "Undecided", colour: "#0a4a94", shape: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0" },
  right: { words: "Right", colour: "#00c283", shape: "M-4.5-4.5h9v9h-9Z" },
  wrong: { words: "Wrong", colour: "#ffb400", shape: "M0-6L6 5H-6Z" },
  liar: {
    words: "Liars",
    colour: "#ff3b4e",
    shape: "M-6-4l2-2l4 4l4-4l2 2l-4 4l4 4l-2 2l-4-4l-4 4l-2-2l4-4Z",
  },
};
const OTHER = { colour: "#9aa4b0", shape: "M0-6L6 0L0 6L-6 0Z" };

export function swarmPage(element, _, leaving) {
  showing(element, "Loading the strategies…", async () => {
    const offered = await get("swarm", {}, () => !leaving.aborted);
    const strategy = select(
      offered.strategies.map(({ name }) => name),
      offered.default_strategy,
    );
    const about = h("p.soft");
    const liars = numberInput({ min: 0, max: 90, step: 1, value: 10, required: true });
    const kind = select(offered.liar_kinds);
    const scenario = select(
      offered.scenarios,
      offered.scenarios.find((name) => name.startsWith("blobs")),
    );
    const seed = numberInput({ min: 0, step: 1, value: 0, required: true });
    const stage = h("div", h("p.soft", "Choose a strategy and some liars, and play an episode."));
    const describe = () =>
      setText(about, offered.strategies.find(({ name }) => name === strategy.value).summary);
    strategy.addEventListener("change", describe);
    describe();
    const play = () =>
      showing(
        stage,
        "Working out the episode. A strategy's first one takes longer, as it is compiled…",
        async (isCurrent) => {
          const asked = {
            strategy: strategy.value,
            liars: liars.value / 100,
            liar_kind: kind.value,
            scenario: scenario.value,
            seed: seed.value,
          };
          return player(await get("episode", asked, () => isCurrent() && !leaving.aborted));
        },
      );
    const settings = form(
      play,
      h("div.row", field("Strategy", strategy)),
      about,
      h("div.row", field("Liars (%)", liars), field("Kind of liar", kind)),
      h("div.row", field("Floor", scenario), field("Seed", seed)),
      h(
        "p.soft",
        "A floor's name gives its pattern, the share of its majority colour, and that colour. " +
          "Black is drawn grey.",
      ),
      h("div.row", h("button.primary", "Play an episode")),
    );
    const task =
      "Each robot sees only the cell under it, and hears only its neighbours. " +
      "It must decide which colour covers more of the floor.";
    return [
      h("div.title", h("h1", "Swarm"), h("span.chip", "Simulated")),
      h(
        "div.split",
        h("section.card", h("p", task), settings),
        h("section.card", { "aria-label": "Episode" }, stage),
      ),
    ];
  });
}

function paintAgent(context, x, y, { colour, shape }, size = 1) {
  const path = new Path2D(shape);
  context.save();
  context.transform(size, 0, 0, size, x, y);
  Object.assign(context, { fillStyle: colour, strokeStyle: "#000", lineWidth: 1.3 });
  context.fill(path);
  context.stroke(path);
  context.restore();
}

function player(episode) {
  const [rows, columns] = episode.shape;
  const { ticks } = episode;
  const last = ticks.length - 1;
  const values = new Uint16Array(bytes(episode.agents).buffer);
  const agents = values.length / ticks.length / 3;
  const looks = new Map(
    Object.entries(episode.statuses).map(([name, code]) => [code, LOOKS[name] ?? { ...OTHER, words: name }]),
  );
  const floor = h("canvas", { width: columns, height: rows });
  const pixels = new ImageData(columns, rows);
  bytes(episode.floor).forEach((white, cell) => pixels.data.set(FLOOR[white], 4 * cell));
  floor.getContext("2d").putImageData(pixels, 0, 0);

  const canvas = h("canvas.floor", { role: "img", "aria-label": "The floor and the robots" });
  const time = h("input", { type: "range", min: 0, max: last, value: 0 });
  const timeField = field("Time", time);
  const counts = h("div");
  const result = h("div");
  const toggle = button("Play", () => run(!timer));
  let timer = null;

  function draw() {
    const at = +time.value;
    const frame = values.subarray(3 * agents * at);
    const side = canvas.clientWidth;
    const tally = new Map();
    const context = Object.assign(contextOf(canvas), { imageSmoothingEnabled: false });
    const cell = side / Math.max(rows, columns);
    context.drawImage(floor, 0, 0, columns * cell, rows * cell);
    for (let agent = 0; agent < agents; agent++) {
      const status = frame[2 * agents + agent];
      tally.set(status, (tally.get(status) ?? 0) + 1);
      paintAgent(
        context,
        (frame[agent] + 0.5) * cell,
        (frame[agents + agent] + 0.5) * cell,
        looks.get(status),
        Math.max(side / 430, 0.95),
      );
    }
    time.ariaValueText = `${Math.floor(ticks[at] / 60)} min ${ticks[at] % 60} s`;
    setText(timeField.firstChild, `Time: ${time.ariaValueText}`);
    fill(counts, tiles([...looks].map(([code, { words }]) => [words, tally.get(code) ?? 0])));
    const words =
      `The floor is mostly ${episode.answer}. ${(100 * episode.accuracy).toFixed(1)} % of the honest ` +
      `robots were right, in ${episode.minutes.toFixed(1)} minutes on average.`;
    fill(result, at === last && h("p.done", { role: "status" }, words));
  }

  function run(playing) {
    clearInterval(timer);
    if (playing && +time.value === last) time.value = 0;
    timer =
      playing &&
      setInterval(() => {
        time.value++;
        draw();
        if (+time.value === last || !canvas.isConnected) run(false);
      }, FRAME_TIME);
    setText(toggle, playing ? "Pause" : "Play");
  }

  time.addEventListener("input", () => (run(false), draw()));
  new ResizeObserver(draw).observe(canvas);
  run(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  requestAnimationFrame(() => canvas.scrollIntoView({ block: "nearest" }));
  const key = [...looks.values()].map((look) => {
    const sign = h("canvas", { "aria-hidden": "true" });
    paintAgent(contextOf(sign, 22, 22), 11, 11, look, 1.5);
    return h("li", sign, look.words);
  });
  return [canvas, h("ul.legend", key), h("div.row", toggle, timeField), counts, result];
}
