// The page of a running survey.

import { agentCard, nodeLine } from "./agents.js";
import { post } from "./api.js";
import { contactOf, nameOf, send } from "./bar.js";
import { button, field, fill, h, keyed, link, placeText, problem, select, setText, showing } from "./dom.js";
import { feed } from "./feed.js";
import { scoreLayer } from "./layers.js";
import { fillLegend } from "./legend.js";
import { MapView } from "./map.js";

const COMMANDS = {
  Start: ["waiting"],
  Pause: ["starting", "homing", "surveying"],
  Resume: ["paused", "pausing"],
};

export function livePage(element, values, leaving) {
  const body = h("div");
  const others = h("div");
  const outcome = h("div");
  let panel = null;
  let panelKey = null;
  let othersKey = null;
  fill(element, body, others, outcome);

  function update() {
    if (!feed.state) return;
    const { surveys, elsewhere, demo } = feed.state;
    const survey =
      surveys.find(({ id }) => id === values.get("survey")) ??
      surveys.find(({ running }) => running) ??
      surveys.at(-1);
    feed.shown = survey?.id ?? "";
    const key = survey?.id ?? JSON.stringify([demo, elsewhere.length > 0]);
    if (key !== panelKey) {
      [panelKey, panel] = [key, survey ? surveyPanel(survey.id) : null];
      fill(body, panel?.element ?? noSurvey(demo, elsewhere.length > 0));
    }
    panel?.update(survey, feed.detail?.id === survey.id ? feed.detail : null);
    if (othersKey !== (othersKey = elsewhere.join())) fill(others, elsewhere.map(offer));
  }

  function offer(survey) {
    const join = () =>
      showing(outcome, "", async () => {
        await post("join", { survey });
        location.hash = link("live", { survey });
      });
    const words = h(
      "div",
      `Survey ${survey} is running on this machine, and records outside this console's folder.`,
    );
    return h(
      "div.notice.entry",
      words,
      Object.assign(button("Join", join), { ariaLabel: `Join survey ${survey}` }),
    );
  }

  feed.listeners.add(update);
  leaving.onabort = () => {
    feed.listeners.delete(update);
    feed.shown = "";
  };
  update();
}

export function demoButton() {
  const outcome = h("div");
  const start = () =>
    showing(outcome, "Starting the demo…", async () => {
      await post("demo");
      location.hash = "#/live";
    });
  return [h("div.row", button("Run the demo", start, "button.primary")), outcome];
}

function noSurvey(demo, elsewhere) {
  if (demo.running)
    return h("div.card.welcome", h("h1", "Starting the demo"), h("p.busy", "Its nodes are coming up…"));
  return h(
    "div.card.welcome",
    h("h1", elsewhere ? "No survey is running in this folder" : "No survey is running"),
    h(
      "p",
      "Begin one with ",
      h("code", "maps scan --wait"),
      " or ",
      h("code", "ros2 launch"),
      ", and it appears here.",
    ),
    h("p", "With no rig, the demo surveys a small plot of simulated ground."),
    demo.problem && problem(`The demo failed: ${demo.problem}`),
    demoButton(),
  );
}

function surveyPanel(id) {
  const title = h("h1");
  const source = h("span.chip");
  const ending = h("div");
  const outcome = h("div");
  const notices = h("div");
  const numbers = Object.fromEntries(["Searched", "Time left", "Detections"].map((name) => [name, h("dd")]));
  const bar = h("progress", { "aria-label": "Cells searched", value: 0 });
  const head = h("p.soft");
  const warning = h("p.notice", "Start homes the gantry and moves it. See that everyone is clear of it.");
  const buttons = Object.keys(COMMANDS).map((name) => {
    const press = () => showing(outcome, "", async () => void (await send(id, name.toLowerCase())));
    return button(name, press, name === "Pause" ? "button" : "button.primary");
  });
  const controls = h("div.row.controls", buttons);
  const mapCard = h("section.card.map-card", { "aria-label": "Map" });
  const agents = h("div.agents");
  const machines = h("div");
  const figures = h(
    "dl.tiles",
    Object.entries(numbers).map(([name, value]) => h("div", h("dt", name), value)),
  );
  const progress = h(
    "section.card",
    { "aria-label": "Progress" },
    ending,
    figures,
    bar,
    head,
    controls,
    warning,
    outcome,
  );
  const health = h("section.card", h("h2", "Agents"), agents, machines, notices);
  const element = h("div", h("div.title", title, source), h("div.split.live", mapCard, progress, health));
  let map = null;
  let cards = [];

  function update(survey, detail) {
    const contact = contactOf(survey);
    const live = contact === "live";
    const known = live || contact === "ended";
    setText(title, nameOf(survey));
    setText(source, detail?.setup.simulated ? "Simulated" : "Real ground");
    source.hidden = !detail;
    setText(numbers.Searched, known ? `${Math.floor((100 * survey.searched) / survey.cells)} %` : "?");
    setText(numbers["Time left"], live && survey.left ? survey.left : known ? "–" : "?");
    setText(
      numbers.Detections,
      !known || !detail ? "?" : detail.setup.judged ? detail.detections.length : "–",
    );
    Object.assign(bar, { max: survey.cells ?? 1, value: survey.searched ?? 0, hidden: !known });
    setText(head, live && detail?.head ? `The head is at ${placeText(detail.head)}.` : "");
    for (const each of buttons) each.disabled = !live || !COMMANDS[each.textContent].includes(survey.phase);
    warning.hidden = buttons[0].disabled;
    controls.hidden = contact === "ended";
    const situation = [
      contact,
      feed.fresh,
      survey.running,
      survey.kept,
      survey.problem,
      !live && survey.phase,
    ];
    keyed(ending, situation.join(), () => endingOf(survey, contact));
    keyed(notices, survey.notices?.join("\n"), () => noticeList(survey.notices ?? []));

    keyed(mapCard, detail?.setup ?? null, () => {
      map = detail && liveMap(detail.setup);
      cards = detail?.setup.agents.map(agentCard) ?? [];
      fill(
        agents,
        cards.map((card) => card.element),
      );
      return map?.parts ?? h("p.busy", "Waiting for the survey's map…");
    });
    map?.update(detail, contact);
    const nodes = new Map(live ? Object.entries(survey.nodes) : []);
    for (const card of cards)
      card.update(nodes.get(card.name), known && detail.agents.get(card.name), contact);
    const lines = ["gantry", "recorder"]
      .filter((name) => nodes.has(name))
      .map((name) => [name, nodes.get(name)]);
    keyed(machines, JSON.stringify(lines), () => lines.map(([name, node]) => nodeLine(name, node)));
  }
  return { element, update };
}

function endingOf(survey, contact) {
  if (contact === "live" || contact === "joining") return null;
  if (contact === "lost" && !feed.fresh)
    return problem("This page cannot reach the console. The survey may still be moving.");
  if (survey.running && contact === "ended") return h("p.busy", "Writing the results…");
  if (survey.running)
    return problem(
      survey.problem ||
        "The console no longer hears the survey. Keep clear of the gantry: it may still be moving.",
    );
  const cause =
    survey.phase === "failed"
      ? survey.notices.at(-1)
      : contact === "lost" && "The survey's process has ended without warning.";
  return [
    cause && problem(cause),
    survey.kept &&
      survey.phase !== "finished" &&
      h("p", "In a terminal, ", "go on with ", h("code", survey.resume)),
    survey.name && !survey.kept && h("p", "It took no look, so no run was kept."),
    h(
      "div.row",
      survey.kept && h("a.button.primary", { href: link("run", { name: survey.name }) }, "Open the run"),
      button("Dismiss", () => post("dismiss", { survey: survey.id })),
    ),
  ];
}

function noticeList(notices) {
  return (
    notices.length > 0 && [
      h("h2", "Latest messages"),
      h(
        "ul.list",
        [...notices].reverse().map((words) => h("li", words)),
      ),
    ]
  );
}

function liveMap(setup) {
  const map = new MapView(setup.plot);
  const legend = h("ul.legend");
  const cover = h("div.cover", h("b", "Not live"));
  const choice = select([
    ["states", "Hazard map"],
    ["scores", "Fused score"],
  ]);
  const markers = [
    ["head", "head"],
    ["detection", "detection"],
  ];
  let drawn = null;
  let marked = null;
  map.element.append(cover);

  function update(detail, contact) {
    cover.hidden = contact === "live" || contact === "ended";
    const head = contact === "live" && detail.head;
    const spots = detail.detections.map(([x, y]) => ({ x, y, shape: "detection" }));
    if (head) spots.push({ ...head, shape: "head" });
    if (marked !== (marked = JSON.stringify(spots))) map.show({ markers: spots });
    if (drawn === (drawn = `${detail.maps} ${choice.value}`)) return;
    const layer = choice.value === "scores" ? scoreLayer(detail.scores) : null;
    if (legend.key !== choice.value) fillLegend(Object.assign(legend, { key: choice.value }), layer, markers);
    map.show({ states: detail.states, layer });
  }
  return { parts: [setup.judged && h("div.row", field("Layer", choice)), map.element, legend], update };
}
