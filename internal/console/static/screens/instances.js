// The running applications that follow a namespace, and those that have picked an import up.
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { choice } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { keyedRow, pagedList, table } from "../ui/list.js";
import { badge } from "../ui/status.js";
import { namespaceFrame } from "./namespace-frame.js";

/** @import {Query} from "../lib/api.js" */
/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Instance} instance */
function stateOf({ current, pickedUp, waits }) {
  if (waits) return badge("plain", t("Not in this step"));
  return current || pickedUp ? badge("good", pickedUp ? t("Has the change") : t("Up to date")) : badge("warn", t("Behind"));
}

/** @param {Api.Instance} instance */
function instanceRow(instance) {
  const { name, principal, client, app, envs, revision, rollouts = [] } = instance;
  const reads = `${app}/${envs.join(",")}`;
  return keyedRow(
    [name, principal, client, reads].join(" "),
    [h("strong", {}, name), h("small", {}, `${principal} · ${client}`)],
    reads,
    [
      stateOf(instance),
      revision ? ` r${revision}` : "",
      rollouts.map((id) => h("small", {}, h("a", { href: links.import(id) }, t("Has a change that is being rolled out")))),
    ],
  );
}

/**
 * @param {string} route
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {boolean} [optional] whether the card stays away until there is an instance to show
 */
function instancesCard(route, query, signal, optional) {
  const title = h("h2", {}, t("Instances"));
  let behind = false;
  /** @param {Api.Page<Api.Instance>} page */
  const count = (page) => {
    const counts = /** @type {Api.Instances} */ (page);
    const done = counts.current ?? counts.pickedUp ?? 0;
    const n = done + counts.behind;
    card.hidden = Boolean(optional) && n === 0;
    title.textContent =
      n > 0 ? t("Picked up by {done} of {n} instance|Picked up by {done} of {n} instances", { done, n }) : t("Instances");
  };
  const list = pagedList({
    route,
    query: () => ({ ...query, behind }),
    limit: optional ? 10 : 50,
    signal,
    live: (/** @type {Api.Instance} */ instance) => !optional || !instance.pickedUp,
    draw: (instances, page) => {
      count(page);
      return table("instances", [t("Instance"), t("Reads"), t("Status")], instances.map(instanceRow));
    },
    none: (page) => {
      count(page);
      if (behind) return empty(t("No instance is behind"));
      return empty(t("No instance follows this namespace"), t("An application is listed while it watches for changes."));
    },
  });
  const toggle = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    behind = target.checked;
    list.restart();
  };
  const toolbar = h("div", "toolbar", title, choice("checkbox", { name: "behind", onchange: toggle }, t("Only those behind")));
  const card = h("section", { class: "card", id: "instances", hidden: optional }, toolbar, list.element);
  return card;
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function pickUpCard({ id }, signal) {
  return instancesCard(path`/imports/${id}/instances`, {}, signal, true);
}

/** @param {Visit} visit */
export function instancesScreen({ params: [app, env], signal }) {
  return [namespaceFrame({ app, env }), instancesCard("/instances", { app, env }, signal)];
}
