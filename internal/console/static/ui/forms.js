// Forms that show each fault beside its field, and dialogs.
import { ApiError } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { faultText } from "../lib/messages.js";
import { whileBusy } from "./controls.js";
import { callout, errorText } from "./feedback.js";

/** @import {Child} from "../lib/dom.js" */

let fields = 0;

/**
 * A labelled control, or group of controls, with room for the faults that the API reports under name.
 * @param {string} name
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(name, label, control, hint) {
  const id = (control.id = `field-${++fields}`);
  control.setAttribute("aria-labelledby", `${id}-label`);
  control.setAttribute("aria-describedby", `${id}-hint ${id}-fault`);
  if (control instanceof HTMLDivElement) control.role = "group";
  return h(
    "div",
    { class: "field", "data-field": name },
    h("label", { id: `${id}-label`, for: id }, label),
    control,
    h("div", { class: "fault", id: `${id}-fault` }),
    hint && h("small", { id: `${id}-hint` }, hint),
  );
}

/**
 * A field for a reason or a comment.
 * @param {string} name
 * @param {string} label
 * @param {{required?: boolean, value?: string}} [options]
 */
export function remarkField(name, label, { required, value } = {}) {
  const input = h("input", { name, required, value, maxlength: 1000, autocomplete: "off" });
  return field(name, label, input, required ? undefined : t("Optional. It is kept with the change."));
}

/**
 * Puts each fault beside the field with the longest name that it starts with, and the rest in summary.
 * @param {HTMLFormElement} element
 * @param {HTMLElement} summary
 * @param {unknown} error
 */
function showFaults(element, summary, error) {
  if (!(error instanceof ApiError)) return fill(summary, callout("bad", errorText(error)));
  const homeless = error.details.filter((detail) => {
    const [home] = [...element.querySelectorAll("[data-field]")]
      .map((box) => ({ box, name: box.getAttribute("data-field") }))
      .filter(({ name }) => detail.field === name || detail.field.startsWith(`${name}.`) || detail.field.startsWith(`${name}[`))
      .sort((a, b) => String(b.name).length - String(a.name).length);
    home?.box.querySelector(":scope > .fault")?.append(h("p", {}, faultText(detail)));
    home?.box.querySelector("input, select, textarea")?.setAttribute("aria-invalid", "true");
    return !home;
  });
  if (homeless.length > 0 || error.details.length === 0) {
    fill(summary, callout("bad", errorText(new ApiError(error.code, error.message, homeless))));
  }
  const first = element.querySelector("[aria-invalid]");
  first?.closest("details")?.setAttribute("open", "");
  if (first instanceof HTMLElement) first.focus();
}

/**
 * A form that keeps what was typed when submit fails.
 * @param {Child} content
 * @param {Child} actions
 * @param {(values: FormData) => unknown} submit
 */
export function form(content, actions, submit) {
  const summary = h("div", "summary");
  const element = h("form", {}, content, summary, h("div", "actions", actions));
  element.onsubmit = (event) => {
    event.preventDefault();
    whileBusy(element, () => {
      for (const box of [summary, ...element.querySelectorAll(".fault")]) box.replaceChildren();
      for (const control of element.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
      return submit(new FormData(element));
    }).catch((error) => error?.name === "AbortError" || showFaults(element, summary, error));
  };
  return element;
}

/**
 * @param {FormData} values
 * @param {string} name
 */
export function text(values, name) {
  return String(values.get(name) ?? "");
}

/**
 * Opens a modal form. It closes when submit succeeds, unless submit returns false.
 * @param {{title: string, content: Child, confirm: string, danger?: boolean, submit: (values: FormData) => unknown}} parts
 */
export function dialog({ title, content, confirm, danger, submit }) {
  const box = h("dialog", { "aria-label": title }, h("h2", {}, title));
  box.onclose = () => box.remove();
  const actions = [
    h("button", { type: "button", onclick: () => box.close() }, t("Go back")),
    h("button", danger ? "danger" : "primary", confirm),
  ];
  box.append(form(content, actions, async (values) => (await submit(values)) === false || box.close()));
  document.body.append(box);
  box.showModal();
  return box;
}
