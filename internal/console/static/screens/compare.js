// Two envs of an app side by side, and promotion from the left one to the right.
import { call, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, links, remember } from "../lib/links.js";
import { can } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { button, choice, heading, linkButton, searchBox, select } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { dialog, field, text } from "../ui/forms.js";
import { pagedList, row, table } from "../ui/list.js";
import { badge, nameOf } from "../ui/status.js";
import { sideOf } from "../ui/values.js";

/** @import {Visit} from "../lib/links.js" */

/**
 * @param {Api.Name} name
 * @param {string} [target]
 */
function promote({ app, env: from }, target) {
  const onExisting = h(
    "div",
    {},
    choice("radio", { name: "onExisting", value: "overwrite", checked: true }, t("Overwrite it")),
    choice("radio", { name: "onExisting", value: "skip" }, t("Keep the stored value")),
  );
  dialog({
    title: t("Promote {name}", { name: nameOf({ app, env: from }) }),
    content: [
      h("p", "about", t("Secrets are not copied, and nothing is deleted. You see a preview first.")),
      field(
        "to",
        t("To env"),
        h("input", { name: "to", value: target, required: true, autocomplete: "off" }),
        t("It may be a new one."),
      ),
      field("onExisting", t("If a key already exists"), onExisting),
    ],
    confirm: t("Preview changes"),
    submit: async (values) => {
      /** @type {Api.Import} */
      const imp = await call("POST", "/promotions", {
        body: { app, from, to: text(values, "to"), onExisting: text(values, "onExisting") },
      });
      seen("import", imp.id, imp.status);
      go(links.import(imp.id));
    },
  });
}

/**
 * @param {Api.Comparison} comparison
 * @param {string} from
 * @param {string} to
 */
function comparisonRow({ key, left, right, same }, from, to) {
  const verdict = () => {
    if (!left || !right) return badge(left ? "good" : "warn", t("Only in {env}", { env: left ? from : to }));
    if (left.masked || right.masked) return badge("plain", t("Not compared"));
    return same ? badge("plain", t("Same")) : badge("info", t("Differs"));
  };
  return row(h("code", {}, key), sideOf(left, right), sideOf(right, left), verdict());
}

/** @param {Visit} visit */
export async function compareScreen({ params: [app, env], query, signal }) {
  const name = { app, env };
  /** @type {Api.Page<Api.NamespaceRef>} */
  const { items } = await call("GET", "/configs", { query: { app, limit: 1000 }, signal });
  const envs = items.map((namespace) => namespace.env);
  const others = envs.filter((other) => other !== env);
  const to = query.with ?? others[0];
  const promotable = to ? can("propose", { app, env: to }) : can("propose");
  const top = heading(t("Compare envs of {app}", { app }), {
    trail: [
      [t("Configuration"), links.namespaces],
      [nameOf(name), links.namespace(name)],
    ],
    actions:
      promotable &&
      button(to ? t("Promote {from} to {to}", { from: env, to }) : t("Promote to a new env"), () => promote(name, to), "primary"),
  });
  if (!to) return [top, h("section", "card", empty(t("There is no other env to compare with")))];

  const filter = { q: query.q, all: Boolean(query.all) };
  const list = pagedList({
    route: path`/configs/${app}/${env}/compare`,
    query: () => ({ ...filter, with: to }),
    signal,
    draw: (/** @type {Api.Comparison[]} */ rows) =>
      table(
        "compare",
        [t("Key"), env, to, ""],
        rows.map((c) => comparisonRow(c, env, to)),
      ),
    none: () => empty(filter.q ? t("Nothing matches") : t("The two envs are the same")),
  });
  const narrow = (/** @type {Partial<typeof filter>} */ change) => {
    remember(Object.assign(filter, change));
    list.restart();
  };
  /** @type {(label: string, choices: string[], chosen: string, link: (env: string) => string) => HTMLElement} */
  const picker = (label, choices, chosen, link) => {
    const control = select(
      "env",
      [...new Set([...choices, chosen])].map((value) => [value, value]),
      chosen,
    );
    control.ariaLabel = label;
    control.onchange = () => go(link(control.value));
    return control;
  };
  const swap = linkButton("⇄", links.compare({ app, env: to }, env), "quiet");
  swap.ariaLabel = swap.title = t("Swap sides");
  const toolbar = h(
    "div",
    "toolbar",
    h(
      "div",
      "actions grow",
      picker(t("From env"), envs, env, (left) => links.compare({ app, env: left }, left === to ? env : to)),
      swap,
      picker(t("To env"), others, to, (right) => links.compare(name, right)),
    ),
    choice(
      "checkbox",
      { name: "all", checked: filter.all, onchange: ({ target }) => narrow({ all: target.checked }) },
      t("Show equal keys too"),
    ),
    searchBox(t("Search keys"), filter.q, (q) => narrow({ q })),
  );
  return [top, h("section", "card", toolbar, list.element)];
}
