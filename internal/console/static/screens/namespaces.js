import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { links, remember } from "../lib/links.js";
import { can } from "../lib/session.js";
import { heading, linkButton, searchBox } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { pagedList, row, table } from "../ui/list.js";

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
        h("small", {}, `r${name.revision}`),
      ),
    );
    const compare = envs.length > 1 && h("a", { href: links.compare(envs[envs.length - 1], envs[0].env) }, t("Compare envs"));
    return row(h("strong", {}, app), h("div", "chips", chips), compare);
  });
  return table("namespaces", [t("App"), t("Envs and their revisions"), ""], rows);
}

/** @param {Visit} visit */
export function namespacesScreen({ query, signal }) {
  let q = query.q;
  const list = pagedList({
    route: "/configs",
    query: () => ({ q }),
    limit: 100,
    signal,
    draw: byApp,
    none: () =>
      q
        ? empty(t("Nothing matches"))
        : empty(
            t("No configuration yet"),
            t("A namespace appears here once something is published in it."),
            can("propose") && linkButton(t("Import a spreadsheet"), links.upload, "primary"),
          ),
  });
  const search = searchBox(t("Search apps and envs"), q, (text) => {
    remember({ q: (q = text) });
    list.restart();
  });
  return [heading(t("Configuration")), h("section", "card", h("div", "toolbar", search), list.element)];
}
