// Requests to the console. A refusal is thrown as an Error with the console's own words.

import { h } from "./dom.js";

const REPEAT_DELAY = 150; // ms before asking again for the result of long work

async function send(url, options, isWanted = () => true) {
  for (;;) {
    const response = await fetch(url, options).catch(() => {
      throw new Error("the console does not answer");
    });
    if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
    if (response.status !== 202) return response;
    await new Promise((resolve) => setTimeout(resolve, REPEAT_DELAY));
    if (!isWanted()) throw new Error("no longer wanted");
  }
}

const address = (name, values) => `api/${name}?${new URLSearchParams(values)}`;

/** The answer to a question. Long work is waited for while `isWanted()`. */
export async function get(name, values = {}, isWanted) {
  return (await send(address(name, values), {}, isWanted)).json();
}

export async function post(name, values = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(`api/${name}`, { method: "POST", headers, body: JSON.stringify(values) })).json();
}

/** Save a file. It is fetched first, so that a refusal shows on the page. Returns the file's name. */
export async function download(values) {
  const response = await send(address("download", values));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}
