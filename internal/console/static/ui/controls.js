import { h } from "../lib/dom.js";
import { dateTime } from "../lib/i18n.js";
import { here } from "../lib/links.js";
import { errorText, notice } from "./feedback.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * Runs an action unless the control is still busy with the last one. It is not disabled, which would drop the focus.
 * @param {HTMLElement} control
 * @param {() => unknown} action
 */
export async function whileBusy(control, action) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } finally {
    control.ariaBusy = null;
  }
}

/**
 * A button whose action cannot run twice at once, and whose failure becomes a notice.
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [style] primary, danger, quiet or link
 */
export function button(label, action, style) {
  const control = h("button", { type: "button", class: style }, label);
  control.onclick = ({ detail: clicks }) => {
    // The second half of a double click may land on a button that has just appeared, such as Apply.
    if (clicks <= 1) whileBusy(control, action).catch((error) => notice(errorText(error), { tone: "bad" }));
  };
  return control;
}

/**
 * @param {string} label
 * @param {string} href
 * @param {string} [style]
 */
export function linkButton(label, href, style = "") {
  return h("a", { class: `button ${style}`, href }, label);
}

/**
 * @param {string} name
 * @param {[value: string, label: string][]} options
 * @param {string} [chosen]
 */
export function select(name, options, chosen) {
  return h(
    "select",
    { name },
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/**
 * @param {"checkbox" | "radio"} type
 * @param {{name: string, value?: string, checked?: boolean, onchange?: (event: {target: HTMLInputElement}) => unknown}} input
 * @param {Child} label
 * @param {string} [hint]
 */
export function choice(type, input, label, hint) {
  return h("label", "choice", h("input", { type, ...input }), h("span", {}, label, hint && h("small", {}, hint)));
}

/**
 * Calls search when the person pauses, or presses Enter.
 * @param {string} label
 * @param {string | undefined} value
 * @param {(text: string) => unknown} search
 * @param {string} [name]
 */
export function searchBox(label, value, search, name = "search") {
  const input = h("input", { type: "search", name, placeholder: label, "aria-label": label, value, autocomplete: "off" });
  let timer = 0;
  const after = (/** @type {number} */ milliseconds) => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && search(input.value.trim()), milliseconds);
  };
  // Half-typed pinyin is not a search.
  input.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || after(250));
  input.addEventListener("compositionend", () => after(250));
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && after(0));
  return input;
}

/**
 * @param {string} title
 * @param {{trail?: [label: string, href: string][], badge?: Child, about?: Child, actions?: Child}} [parts]
 */
export function heading(title, { trail, badge, about, actions } = {}) {
  return h(
    "header",
    "heading",
    h(
      "div",
      {},
      trail &&
        h(
          "div",
          "trail",
          trail.map(([label, href]) => h("a", { href }, label)),
        ),
      h("div", "title", h("h1", {}, title), badge),
      about && h("p", "about", about),
    ),
    actions && h("div", "actions", actions),
  );
}

/**
 * Links to the views of one thing.
 * @param {[label: string, href: string][]} views
 */
export function tabs(views) {
  const { route } = here();
  return h(
    "nav",
    "tabs",
    views.map(([label, href]) => h("a", { href, "aria-current": href === route && "page" }, label)),
  );
}

/**
 * A list to filter by, which has no label beside it.
 * @param {string} label
 * @param {HTMLSelectElement} control
 * @param {(value: string) => unknown} chosen
 */
export function picker(label, control, chosen) {
  control.ariaLabel = label;
  control.onchange = () => chosen(control.value);
  return control;
}

/**
 * @param {string} iso
 * @param {boolean} [exact] whether to show seconds
 */
export function time(iso, exact) {
  return h("time", { datetime: iso, title: iso }, dateTime(iso, exact));
}
