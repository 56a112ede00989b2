// Finding a key or a value in any namespace.
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { links, remember } from "../lib/links.js";
import { can } from "../lib/session.js";
import { button, choice, heading, searchBox } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { byNamespace, pagedList, row, table } from "../ui/list.js";
import { badge } from "../ui/status.js";
import { valueOf } from "../ui/values.js";
import { replace } from "./previews.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Match} match */
function matchRow(match) {
  return row(
    [h("code", {}, match.key), match.description && h("small", {}, match.description)],
    match.deleted ? badge("warn", t("Deleted")) : valueOf(match),
    h(
      "div",
      "row-actions",
      h("a", { href: links.history(match, match.key) }, t("History")),
      !match.deleted && h("a", { href: links.namespace(match, { key: match.key }) }, t("Open")),
    ),
  );
}

/** @param {Visit} visit */
export function searchScreen({ query, signal }) {
  const filter = { q: query.q, app: query.app, env: query.env, deleted: Boolean(query.deleted), reveal: false };
  const results = h("div");
  let searching = new AbortController();

  function none() {
    if (filter.deleted) return empty(t("No deleted key matches"));
    const deleted = h("a", { href: links.search({ ...filter, reveal: false, deleted: true }) }, t("Look among deleted keys"));
    return empty(t("Nothing matches"), filter.reveal ? undefined : t("The values of secrets were not searched."), deleted);
  }
  function show() {
    searching.abort();
    searching = new AbortController();
    if (!filter.q) return fill(results, empty(t("Type a part of a key or a value")));
    const list = pagedList({
      route: "/search",
      query: () => filter,
      signal: AbortSignal.any([signal, searching.signal]),
      draw: (/** @type {Api.Match[]} */ matches) => table("found", [t("Key"), t("Value"), ""], byNamespace(matches, 3, matchRow)),
      none,
    });
    fill(results, list.element);
  }
  const narrow = (/** @type {Partial<typeof filter>} */ change) => {
    Object.assign(filter, change);
    // A search among secrets may be for one, which must not stay in the browser's history.
    remember({ ...filter, reveal: false, q: !filter.reveal && filter.q });
    show();
  };
  /** @type {(name: "deleted" | "reveal", label: string) => HTMLElement} */
  const tick = (name, label) =>
    choice("checkbox", { name, checked: filter[name], onchange: ({ target }) => narrow({ [name]: target.checked }) }, label);
  const text = searchBox(t("Search keys and values"), filter.q, (q) => narrow({ q }));
  text.dataset.focus = "";
  show();
  return [
    heading(can("propose") ? t("Search and replace") : t("Search"), {
      trail: [[t("Configuration"), links.namespaces]],
      actions: can("propose") && button(t("Replace…"), () => replace({ ...filter, old: filter.q }), "primary"),
    }),
    h(
      "section",
      "card",
      h(
        "div",
        "toolbar",
        text,
        searchBox(t("App, or a pattern with *"), filter.app, (app) => narrow({ app }), "app"),
        searchBox(t("Env, or a pattern with *"), filter.env, (env) => narrow({ env }), "env"),
        tick("deleted", t("Deleted keys")),
        can("reveal") && tick("reveal", t("Include secrets")),
      ),
      results,
    ),
  ];
}
