// Builds elements. Text only ever becomes a text node, so nothing that a user wrote can become markup.

/** An element, from a tag with classes such as "p.notice", its attributes and listeners, and its children. */
export function h(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and false, null and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Change text only if it differs, so that a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

/** Rebuild an element only when what it shows has changed. */
export function keyed(element, key, content) {
  if (element.key !== key) fill(Object.assign(element, { key }), content());
}

export const button = (label, onclick, tag = "button") => h(tag, { type: "button", onclick }, label);
export const field = (label, control) => h("label.field", h("span", label), control);
export const check = (label, box) => h("label.check", box, label);
export const numberInput = (properties) => h("input", { type: "number", step: "any", ...properties });
export const problem = (words) => h("p.problem", { role: "alert" }, sentence(words));
export const tiles = (pairs) =>
  h(
    "dl.tiles",
    pairs.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** A list to choose from. Each option is a value, or a value and its label. */
export function select(options, chosen) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h(
    "select",
    pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

export function table(headings, rows) {
  const head = h(
    "tr",
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  return h(
    "table",
    h("thead", head),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          row.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );
}

/** A form that calls `submit` and loads no page. */
export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { onsubmit }, children);
}

/** Show `busy` in `place` while `work` runs, and then what it returns or its error. A newer call wins. */
export async function showing(place, busy, work) {
  const turn = (place.turn = Symbol());
  const isCurrent = () => place.turn === turn;
  if (busy) fill(place, h("p.busy", { role: "status" }, busy));
  try {
    const content = await work(isCurrent);
    if (isCurrent()) fill(place, content);
  } catch (error) {
    if (isCurrent()) fill(place, problem(error.message));
  }
}

/** A function that runs `work`, never twice at once. Calls that come meanwhile become one more. */
export function oneAtATime(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}

/** The server's messages are clauses. One that begins with a name, as in "gpr: ...", keeps its case. */
export function sentence(words) {
  const text = /^[a-z]+[ ']/.test(words) ? words[0].toUpperCase() + words.slice(1) : words;
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

export const whole = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const placeText = ({ x, y }) => `x ${x.toFixed(2)} m, y ${y.toFixed(2)} m`;
export const probability = (value) => (value == null ? "none" : value.toFixed(3));
export const link = (page, values) => `#/${page}?${new URLSearchParams(values)}`;
export const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

export function timeText(iso) {
  const time = new Date(iso);
  return isNaN(time) ? iso : time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
