// Asking for the previews whose rows come from what is stored. None of these publishes anything.
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { tagOf } from "../lib/drafts.js";
import { backwards } from "../lib/envs.js";
import { t } from "../lib/i18n.js";
import { can } from "../lib/session.js";
import { showImport } from "../lib/watch.js";
import { choice, select } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { callout } from "../ui/feedback.js";
import { field, remarkField, text, textField } from "../ui/forms.js";
import { nameOf } from "../ui/status.js";

/**
 * @param {string} route
 * @param {object} body
 * @param {FormData} values
 */
export function preview(route, body, values) {
  return showImport(call("POST", route, { body, query: { reason: text(values, "reason") } }));
}

/**
 * The two patterns that choose namespaces.
 * @param {{app?: string, env?: string}} chosen
 */
export function patternFields({ app, env }) {
  const hint = t("Empty means all. * stands for any text.");
  return h("div", "columns", textField("app", t("App"), { value: app }, hint), textField("env", t("Env"), { value: env }, hint));
}

/**
 * @param {{app: string, from: string, to?: string, onExisting?: string, keys?: string[]}} asked
 * @param {string} [reason]
 */
export function promote({ app, from, to, onExisting, keys = [] }, reason) {
  const skip = onExisting === "skip";
  const existing = h(
    "div",
    {},
    choice("radio", { name: "onExisting", value: "overwrite", checked: !skip }, t("Overwrite it")),
    choice("radio", { name: "onExisting", value: "skip", checked: skip }, t("Keep the stored value")),
  );
  const target = h("input", { name: "to", value: to, required: true, autocomplete: "off" });
  const direction = callout(
    "warn",
    t("This copies {from} over an env that usually comes before it. Check the direction.", { from }),
  );
  const checkDirection = () => (direction.hidden = !target.value || !backwards(from, target.value.trim().toLowerCase()));
  target.oninput = target.onchange = checkDirection;
  checkDirection();
  const scope =
    keys.length > 0
      ? t("Only the chosen key is copied: {keys}|Only the {n} chosen keys are copied: {keys}", {
          n: keys.length,
          keys: keys.slice(0, 10).join(", ") + (keys.length > 10 ? ", …" : ""),
        })
      : t("Every key is copied, whatever the list shows. To copy only some, go back and tick them.");
  dialog({
    title: t("Promote {name}", { name: nameOf({ app, env: from }) }),
    draft: `promote ${tagOf([app, from, to, onExisting, keys])}`,
    content: [
      h("p", {}, scope),
      h("p", "about", t("Secrets are not copied, and nothing is deleted. You see a preview first.")),
      direction,
      field("to", t("To env"), target, t("It may be a new one.")),
      field("onExisting", t("If a key already exists"), existing),
      remarkField("reason", t("Reason"), { value: reason }),
    ],
    confirm: t("Preview changes"),
    submit: (values) => {
      const chosen = keys.length > 0 ? keys : undefined;
      return preview(
        "/promotions",
        { app, from, to: text(values, "to"), onExisting: text(values, "onExisting"), keys: chosen },
        values,
      );
    },
  });
}

/**
 * @param {{app: string, env?: string}} asked
 * @param {string} [reason]
 */
export function retire({ app, env = "" }, reason) {
  /** @type {[string, string][]} */
  const scopes = [["", t("Every env of {app}", { app })]];
  if (env) scopes.unshift([env, t("Only {name}", { name: nameOf({ app, env }) })]);
  dialog({
    title: t("Retire {name}?", { name: env ? nameOf({ app, env }) : app }),
    draft: "retire",
    content: [
      h("p", {}, t("Every key is deleted, and it leaves the lists. Its history stays, and a rollback brings it back.")),
      field("env", t("What to retire"), select("env", scopes, env)),
      remarkField("reason", t("Reason"), { value: reason }),
    ],
    confirm: t("Preview changes"),
    submit: (values) => preview("/retirements", { app, env: text(values, "env") }, values),
  });
}

/**
 * @param {Api.Name} name
 * @param {number} revision
 * @param {string} [reason]
 */
export function restoreRevision({ app, env }, revision, reason) {
  dialog({
    title: t("Put {name} back to revision {n}?", { name: nameOf({ app, env }), n: revision }),
    draft: `restore ${revision}`,
    content: [
      h("p", {}, t("Every later change is undone. You see a preview first.")),
      remarkField("reason", t("Reason"), { value: reason }),
    ],
    confirm: t("Preview changes"),
    submit: (values) => preview("/restorations", { app, env, revision }, values),
  });
}

/** @typedef {{old?: string, new?: string, app?: string, env?: string, reveal?: boolean}} Replacement */

/**
 * This tab's replacements, by import. The server does not give their texts back, since they may be secrets.
 * @type {Map<string, Replacement>}
 */
export const replacements = new Map();

/**
 * @param {Replacement} asked
 * @param {string} [reason]
 */
export function replace(asked, reason) {
  const exact = { class: "value", spellcheck: "false", "data-secret": true };
  dialog({
    title: t("Replace in values"),
    draft: `replace ${tagOf(asked)}`,
    content: [
      h("p", "about", t("Unlike the search, this looks only in values, and only for the same case. You see a preview first.")),
      textField("old", t("Text to replace"), { ...exact, value: asked.old, required: true }),
      textField("new", t("Replace it with"), { ...exact, value: asked.new, autofocus: Boolean(asked.old) }),
      patternFields(asked),
      can("reveal") && h("div", "field", choice("checkbox", { name: "reveal", checked: asked.reveal }, t("Include secrets"))),
      remarkField("reason", t("Reason"), { value: reason }),
    ],
    confirm: t("Preview changes"),
    submit: async (values) => {
      const [old, replacement, app, env] = ["old", "new", "app", "env"].map((name) => text(values, name));
      const body = { old, new: replacement, app, env, reveal: values.has("reveal") };
      replacements.set((await preview("/replacements", body, values)).id, body);
    },
  });
}
