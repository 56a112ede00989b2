// What an application gets in an env, and the layer that each value comes from.
import { path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { searchBox } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { narrowing, pagedList, row, table } from "../ui/list.js";
import { nameOf } from "../ui/status.js";
import { valueOf } from "../ui/values.js";
import { namespaceFrame } from "./namespace-frame.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.LayeredItem} item */
function layeredRow({ key, values: [top, ...beneath] }) {
  const overridden = beneath.map((value) =>
    h("div", "overridden", valueOf(value), h("small", {}, t("Overridden, in {name}", { name: nameOf(value) }))),
  );
  return row(h("code", {}, key), [valueOf(top), overridden], h("a", { href: links.namespace(top, { q: key }) }, nameOf(top)));
}

/** @param {Visit} visit */
export function layersScreen({ params: [app, env], query, signal }) {
  const filter = { q: query.q };
  const stack = h("div", "chips grow");
  const list = pagedList({
    route: path`/configs/${app}/${env}/layers`,
    query: () => filter,
    signal,
    draw: (/** @type {Api.LayeredItem[]} */ items, page) => {
      const chips = /** @type {Api.Layered} */ (page).layers.map((layer) =>
        h("a", { class: "chip", href: links.namespace(layer) }, nameOf(layer), h("small", {}, `r${layer.revision}`)),
      );
      fill(stack, h("span", "absent", t("A later layer wins:")), chips);
      return table("layers", [t("Key"), t("Value"), t("Comes from")], items.map(layeredRow));
    },
    none: () => empty(filter.q ? t("Nothing matches") : t("No layer has any key")),
  });
  const narrow = narrowing(filter, list);
  const search = searchBox(t("Search keys"), filter.q, (q) => narrow({ q }));
  return [namespaceFrame({ app, env }), h("section", "card", h("div", "toolbar", stack, search), list.element)];
}
