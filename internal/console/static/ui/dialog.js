import { Code, hasCode } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { setDraft } from "../lib/drafts.js";
import { t } from "../lib/i18n.js";
import { here } from "../lib/links.js";
import { form } from "./forms.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @typedef {object} DialogParts
 * @property {string} title
 * @property {Child} content
 * @property {Child} confirm
 * @property {boolean} [wide]
 * @property {boolean} [danger]
 * @property {(values: FormData) => unknown} submit the dialog closes when it succeeds, unless it returns false
 * @property {string} [draft] tells this dialog from the screen's others, so that what is typed into it can be kept
 */

/**
 * The name under which a dialog of this screen keeps its draft.
 * @param {string} draft
 */
export function draftName(draft) {
  return `${here().route} ${draft}`;
}

/**
 * Opens a modal form. Only "Go back" discards what has been typed. If the dialog is closed while it waits for
 * an answer, and the answer is not success, it opens again to show that.
 * @param {DialogParts} parts
 */
export function dialog({ title, content, confirm, danger, wide, submit, draft }) {
  const name = draft && draftName(draft);
  const box = h("dialog", { "aria-label": title, class: wide && "wide" }, h("h2", {}, title));
  const open = () => {
    if (box.open) return;
    document.body.append(box);
    box.showModal();
  };
  const discard = () => {
    if (name) setDraft(name, undefined);
    box.close();
  };
  box.onclose = () => box.open || box.remove();

  /** @param {FormData} values */
  async function send(values) {
    try {
      const finished = (await submit(values)) !== false;
      if (finished) box.close();
      else open();
      return finished;
    } catch (error) {
      if (!hasCode(error, Code.unauthenticated)) open();
      throw error;
    }
  }
  const actions = [
    h("button", { type: "button", onclick: discard }, t("Go back")),
    h("button", danger ? "danger" : "primary", confirm),
  ];
  const restored = t("This has what you typed earlier and did not send. “Go back” discards it.");
  box.append(form({ content, actions, submit: send, draft: name, restored }));
  open();
  return box;
}
