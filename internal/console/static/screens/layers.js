// What an application gets in an env, and the layer that each value comes from.
import { path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { listOf } from "../lib/namespaces.js";
import { can } from "../lib/session.js";
import { button, searchBox } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { empty } from "../ui/feedback.js";
import { text, textField } from "../ui/forms.js";
import { narrowing, pagedList, row, table } from "../ui/list.js";
import { nameOf } from "../ui/status.js";
import { valueOf } from "../ui/values.js";
import { editItem } from "./edit.js";
import { namespaceFrame } from "./namespace-frame.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Visit} from "../lib/links.js" */

/**
 * @param {Api.Name} name
 * @param {Api.Match} top the value that the namespace gets
 * @param {() => unknown} done
 */
function changeButton(name, top, done) {
  if (nameOf(top) === nameOf(name)) return button(t("Edit"), () => editItem(name, top, done), "link");
  // One element by itself would take the place of the whole list.
  if (listOf(top)) return undefined;
  const from = { ...top, value: top.value ?? "", masked: false };
  const title = t("Override {key} in {name}", { key: top.key, name: nameOf(name) });
  return button(t("Override here"), () => editItem(name, undefined, done, { from, title }), "link");
}

/**
 * @param {Api.LayeredItem} item
 * @param {Child} action
 */
function layeredRow({ key, values: [top, ...beneath] }, action) {
  const overridden = beneath.map((value) =>
    h("div", "overridden", valueOf(value), h("small", {}, t("Overridden, in {name}", { name: nameOf(value) }))),
  );
  const source = h("a", { href: links.namespace(top, { key }) }, nameOf(top));
  return row(h("code", {}, key), [valueOf(top), overridden], source, h("div", "row-actions", action));
}

/**
 * Opens the layers of another env, which need have no keys.
 * @param {string} app
 */
function otherEnv(app) {
  const ask = () =>
    dialog({
      title: t("See another env of {app}", { app }),
      content: textField("env", t("Env"), { required: true, pattern: ".*\\S.*" }, t("It may be a new one.")),
      confirm: t("Open"),
      submit: (values) => go(links.tab({ app, env: text(values, "env").trim().toLowerCase() }, "layers")),
    });
  return button(t("Another env…"), ask);
}

/** @param {Visit} visit */
export function layersScreen({ params: [app, env], query, signal }) {
  const [name, filter] = [{ app, env }, { q: query.q }];
  const stack = h("div", "chips grow");
  /** @type {() => void} */
  const changed = () => void list.restart();
  const list = pagedList({
    route: path`/configs/${app}/${env}/layers`,
    query: () => filter,
    signal,
    draw: (/** @type {Api.LayeredItem[]} */ items, page) => {
      const chips = /** @type {Api.Layered} */ (page).layers.map((layer) =>
        h("a", { class: "chip", href: links.namespace(layer) }, nameOf(layer), h("small", {}, `r${layer.revision}`)),
      );
      fill(stack, h("span", "absent", t("A later layer wins:")), chips);
      const rows = items.map((item) => layeredRow(item, can("propose", name) && changeButton(name, item.values[0], changed)));
      return table("layers", [t("Key"), t("Value"), t("Comes from"), ""], rows);
    },
    none: () => empty(filter.q ? t("Nothing matches") : t("No layer has any key")),
  });
  const narrow = narrowing(filter, list);
  const search = searchBox(t("Search keys"), filter.q, (q) => narrow({ q }));
  return [namespaceFrame(name, otherEnv(app)), h("section", "card", h("div", "toolbar", stack, search), list.element)];
}
