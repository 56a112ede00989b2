import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { can } from "../lib/session.js";
import { choice, heading, linkButton, searchBox } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { narrowing, pagedList, row, table } from "../ui/list.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.NamespaceRef[]} namespaces */
function byApp(namespaces) {
  const rows = [...new Set(namespaces.map(({ app }) => app))].map((app) => {
    const envs = namespaces.filter((name) => name.app === app);
    const chips = envs.map((name) =>
      h(
        "a",
        { class: "chip", href: links.namespace(name), title: t("Revision {n}", { n: name.revision }) },
        name.env,
        name.retired ? h("em", {}, t("Retired")) : h("small", {}, `r${name.revision}`),
      ),
    );
    const compare =
      envs.length > 1 &&
      h("a", { href: links.compare(envs.find(({ env }) => env === "prod") ?? envs[envs.length - 1]) }, t("Compare envs"));
    return row(h("strong", {}, app), h("div", "chips", chips), compare);
  });
  return table("namespaces", [t("App"), t("Envs and their revisions"), ""], rows);
}

/** @param {Visit} visit */
export function namespacesScreen({ query, signal }) {
  const filter = { q: query.q, retired: Boolean(query.retired) };
  const list = pagedList({
    route: "/configs",
    query: () => filter,
    limit: 100,
    signal,
    draw: byApp,
    none: () =>
      filter.q
        ? empty(t("Nothing matches"))
        : empty(
            t("No configuration yet"),
            t("A namespace appears here once something is published in it."),
            can("propose") && linkButton(t("Import a spreadsheet"), links.upload, "primary"),
          ),
  });
  const narrow = narrowing(filter, list);
  const search = searchBox(t("Search apps and envs"), filter.q, (q) => narrow({ q }));
  const retired = choice(
    "checkbox",
    { name: "retired", checked: filter.retired, onchange: ({ target }) => narrow({ retired: target.checked }) },
    t("Show retired ones too"),
  );
  const actions = [
    can("propose") && linkButton(t("Restore to a time"), links.restore()),
    linkButton(can("propose") ? t("Search and replace") : t("Search"), links.search()),
  ];
  return [heading(t("Configuration"), { actions }), h("section", "card", h("div", "toolbar", search, retired), list.element)];
}
