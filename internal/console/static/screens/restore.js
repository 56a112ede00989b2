// Putting namespaces back as they were at a moment.
import { h } from "../lib/dom.js";
import { localTime, t, timeZone } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { can } from "../lib/session.js";
import { button, choice, heading } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { field, form, remarkField, text } from "../ui/forms.js";
import { changeCount, published } from "../ui/status.js";
import { patternFields, preview } from "./previews.js";

/** @import {Visit} from "../lib/links.js" */

/**
 * The link that undoes a published change and all that came later. It chooses the app and the env if the change has only one.
 * @param {Api.Import} imp
 * @param {string} [style]
 */
export function restoreBefore(imp, style) {
  const { status, finishedAt = "", namespaces, namespaceCount } = imp;
  if (!published(status) || changeCount(imp) === 0 || !namespaces.every((name) => can("propose", name))) return undefined;
  const only = (/** @type {"app" | "env"} */ part) =>
    namespaces.length === namespaceCount && namespaces.every((name) => name[part] === namespaces[0][part]) && namespaces[0][part];
  const to = new Date(Date.parse(finishedAt) - 1).toISOString();
  return h(
    "a",
    { class: style, href: links.restore({ to, app: only("app"), env: only("env") }) },
    t("Restore to just before this"),
  );
}

/** @param {Visit} visit */
export function restoreScreen({ query }) {
  if (!can("propose")) return empty(t("This token may not restore"), t("Ask an administrator for access."));
  const given = Date.parse(query.to) ? localTime(new Date(query.to)) : undefined;
  const moment = h("input", { type: "datetime-local", name: "to", step: 1, value: given, required: true });
  const shown = moment.value;
  /** @type {(label: string, minutes: number) => HTMLElement} */
  const ago = (label, minutes) => {
    const choose = () => {
      moment.value = localTime(new Date(Date.now() - minutes * 60_000));
      moment.dispatchEvent(new Event("change"));
    };
    return button(label, choose, "link");
  };
  const content = [
    field(
      "to",
      t("As it was at"),
      moment,
      t("In your time zone, {zone}. A change is wholly before this or wholly after.", { zone: timeZone }),
    ),
    h("div", "field choices", ago(t("15 minutes ago"), 15), ago(t("An hour ago"), 60), ago(t("A day ago"), 24 * 60)),
    patternFields(query),
    h(
      "div",
      "field",
      choice(
        "checkbox",
        { name: "partial", checked: Boolean(query.partial) },
        t("Leave out what cannot be restored"),
        t("Namespaces whose history is gone, and values that break a rule."),
      ),
    ),
    remarkField("reason", t("Reason"), { value: query.reason }),
  ];
  /** @param {FormData} values */
  function submit(values) {
    // The control drops the fraction of a second that a link may have, which decides whether an import is before it.
    const to = moment.value === shown ? query.to : new Date(moment.value).toISOString();
    return preview(
      "/restorations",
      { to, app: text(values, "app"), env: text(values, "env"), partial: values.has("partial") },
      values,
    );
  }
  return h(
    "div",
    "narrow",
    heading(t("Restore to a time"), {
      trail: [[t("Configuration"), links.namespaces]],
      about: t("You see every change first. Nothing is published until you apply it."),
    }),
    h(
      "section",
      "card padded",
      form({ content, actions: h("button", "primary", t("Preview changes")), submit, draft: location.hash }),
    ),
  );
}
