// Forms that show each fault beside its field.
import { ApiError, Code, hasCode } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { keepDraft, setDraft } from "../lib/drafts.js";
import { t } from "../lib/i18n.js";
import { serverText } from "../lib/messages.js";
import { whileBusy } from "./controls.js";
import { callout, errorText, notice } from "./feedback.js";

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
  input.oninput = input.onchange = () =>
    input.setCustomValidity(required && !input.value.trim() ? t("Give a reason. Spaces alone are none.") : "");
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
    home?.box.querySelector(":scope > .fault")?.append(h("p", {}, serverText(detail.message)));
    const exact = home?.box.querySelector(`[name="${CSS.escape(detail.field)}"]`);
    const control = exact ?? home?.box.querySelector("input, select, textarea");
    control?.setAttribute("aria-invalid", "true");
    control?.dispatchEvent(new CustomEvent("fault", { detail }));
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
 * @typedef {object} FormParts
 * @property {Child} content
 * @property {Child} actions
 * @property {(values: FormData) => unknown} submit it returns false if it has neither finished nor failed
 * @property {string} [draft] the name under which what is typed is kept, until it has been sent
 * @property {Child} [restored] what to say if the form starts from a draft
 */

/**
 * A form that keeps what was typed when submit fails. If it is off the screen by then, the failure is a notice.
 * @param {FormParts} parts
 */
export function form({ content, actions, submit, draft, restored }) {
  const summary = h("div", "summary");
  const element = h("form", {}, content, summary, h("div", "actions", actions));
  if (draft && keepDraft(element, draft) && restored) element.prepend(callout("info", restored));

  async function send() {
    for (const box of [summary, ...element.querySelectorAll(".fault")]) box.replaceChildren();
    for (const control of element.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
    try {
      if ((await submit(new FormData(element))) !== false && draft) setDraft(draft, undefined);
    } catch (error) {
      if (element.isConnected) showFaults(element, summary, error);
      else if (!hasCode(error, Code.unauthenticated)) notice(errorText(error), { tone: "bad" });
    }
  }
  element.onsubmit = (event) => {
    event.preventDefault();
    whileBusy(element, send);
  };
  return element;
}

/**
 * A fault that the console finds by itself, shown as the server's are.
 * @param {string} name of the field
 * @param {string} message
 */
export function fault(name, message) {
  return new ApiError(0, message, [{ field: name, message }]);
}

/**
 * A field for one line of text.
 * @param {string} name
 * @param {string} label
 * @param {import("../lib/dom.js").Attributes} [attributes]
 * @param {string} [hint]
 */
export function textField(name, label, attributes, hint) {
  return field(name, label, h("input", { name, autocomplete: "off", ...attributes }), hint);
}

/**
 * @param {FormData} values
 * @param {string} name
 */
export function text(values, name) {
  return String(values.get(name) ?? "");
}
