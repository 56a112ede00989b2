// Two envs of an app side by side, and promotion from the left one to the right.
import { call, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { usualPair } from "../lib/envs.js";
import { t } from "../lib/i18n.js";
import { go, links, remember } from "../lib/links.js";
import { can, readsAllEnvs } from "../lib/session.js";
import { button, choice, heading, linkButton, picker, searchBox, select } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { narrowing, pagedList, row, table } from "../ui/list.js";
import { badge } from "../ui/status.js";
import { sideOf } from "../ui/values.js";
import { trailTo } from "./namespace-frame.js";
import { promote } from "./previews.js";

/** @import {Visit} from "../lib/links.js" */

/**
 * @param {Api.Comparison} comparison
 * @param {string} from
 * @param {string} to
 */
function verdict({ left, right, same }, from, to) {
  if (!left || !right) return badge(left ? "good" : "warn", t("Only in {env}", { env: left ? from : to }));
  if (left.masked || right.masked) return [badge("plain", t("Not compared")), h("small", {}, t("Secrets are not promoted"))];
  return same ? badge("plain", t("Same")) : badge("info", t("Differs"));
}

/**
 * @param {string} app
 * @param {string[]} envs
 * @param {string} from
 * @param {string} to
 */
function sidePickers(app, envs, from, to) {
  /** @type {(label: string, chosen: string, link: (env: string) => string) => HTMLElement} */
  const side = (label, chosen, link) => {
    const options = [...new Set([...envs, chosen])].map((env) => /** @type {[string, string]} */ ([env, env]));
    return picker(label, select("env", options, chosen), (env) => go(link(env)));
  };
  const swapped = links.compare({ app, env: to }, from);
  const swap = linkButton("⇄", swapped, "quiet");
  swap.ariaLabel = swap.title = t("Swap sides");
  return h(
    "div",
    "actions grow",
    side(t("From env"), from, (env) => (env === to ? swapped : links.compare({ app, env }, to))),
    swap,
    side(t("To env"), to, (env) => (env === from ? swapped : links.compare({ app, env: from }, env))),
  );
}

/** @param {string} app */
function nothingToCompare(app) {
  if (readsAllEnvs(app)) return empty(t("There is no other env to compare with"));
  return empty(t("You may read no other env of {app}", { app }), t("It may have others. Ask an administrator for access."));
}

/** @param {Visit} visit */
export async function compareScreen({ params: [app, env], query, signal }) {
  /** @type {Api.Page<Api.NamespaceRef>} */
  const { items } = await call("GET", "/configs", { query: { app, limit: 1000 }, signal });
  const envs = items.map((namespace) => namespace.env);
  const [from, to] = query.with ? [env, query.with] : usualPair(env, envs);
  if (to && !query.with) history.replaceState(history.state, "", links.compare({ app, env: from }, to, query));

  // No key holds a line break.
  const chosen = new Set(query.keys?.split("\n"));
  const promotable = to ? can("propose", { app, env: to }) : can("propose");
  const start = button("", () => promote({ app, from, to, keys: [...chosen] }), "primary");
  const label = () => {
    if (!to) return t("Promote to a new env");
    if (chosen.size === 0) return t("Promote {from} to {to}", { from, to });
    return t("Promote {n} key to {to}|Promote {n} keys to {to}", { n: chosen.size, to });
  };
  const chips = h("div", "chips toolbar");
  /** @type {(key: string, ticked: boolean) => void} */
  const tick = (key, ticked) => {
    if (ticked) chosen.add(key);
    else chosen.delete(key);
    remember({ keys: [...chosen].join("\n") });
    showChosen();
  };
  // A ticked key may be on another page, outside the search, or the same in both envs by now.
  const chip = (/** @type {string} */ key) => {
    const onclick = () => {
      tick(key, false);
      list.refresh();
    };
    return h(
      "button",
      { type: "button", class: "chip", "aria-label": t("Untick {key}", { key }), onclick },
      h("code", {}, key),
      "×",
    );
  };
  function showChosen() {
    start.textContent = label();
    chips.hidden = chosen.size === 0;
    fill(chips, h("span", "absent", t("Ticked:")), [...chosen].map(chip));
  }
  showChosen();
  const top = heading(t("Compare envs of {app}", { app }), {
    trail: trailTo({ app, env }),
    about: to && promotable && t("Tick keys to promote only those. The search changes only what is listed."),
    actions: promotable && start,
  });
  if (!to) return [top, h("section", "card", nothingToCompare(app))];

  /** @param {Api.Comparison} comparison */
  const keyCell = ({ key, left, right, same }) => {
    if (!promotable || !left || left.masked || right?.masked || same) return h("code", {}, key);
    const toggle = (/** @type {{target: HTMLInputElement}} */ { target }) => tick(key, target.checked);
    return choice("checkbox", { name: "keys", value: key, checked: chosen.has(key), onchange: toggle }, h("code", {}, key));
  };
  const filter = { q: query.q, all: Boolean(query.all) };
  const list = pagedList({
    route: path`/configs/${app}/${from}/compare`,
    query: () => ({ ...filter, with: to }),
    signal,
    draw: (/** @type {Api.Comparison[]} */ rows) =>
      table(
        "compare",
        [t("Key"), from, to, ""],
        rows.map((c) => row(keyCell(c), sideOf(c.left, c.right), sideOf(c.right, c.left), verdict(c, from, to))),
      ),
    none: () => empty(filter.q ? t("Nothing matches") : t("The two envs are the same")),
  });
  const narrow = narrowing(filter, list);
  const toolbar = h(
    "div",
    "toolbar",
    sidePickers(app, envs, from, to),
    choice(
      "checkbox",
      { name: "all", checked: filter.all, onchange: ({ target }) => narrow({ all: target.checked }) },
      t("Show equal keys too"),
    ),
    searchBox(t("Search keys"), filter.q, (q) => narrow({ q })),
  );
  return [top, h("section", "card", toolbar, list.element, chips)];
}
