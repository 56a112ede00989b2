// Every version of one key, newest first.
import { call, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { can } from "../lib/session.js";
import { button, choice, heading, time } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { pagedList, row, table } from "../ui/list.js";
import { badge, secretChangeNote } from "../ui/status.js";
import { sideOf } from "../ui/values.js";
import { editItem } from "./edit.js";
import { trailTo } from "./namespace-frame.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Visit} visit */
export async function historyScreen({ params: [app, env], query: { key }, signal }) {
  const name = { app, env };
  let reveal = false;
  const route = path`/configs/${app}/${env}/history`;
  // Back may return to a later page, which does not have it.
  /** @type {Api.Version} */
  let latest = (await call("GET", route, { query: { key, limit: 1 }, signal })).items[0];
  const toggle = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    reveal = target.checked;
    list.refresh();
  };
  const revealer = choice("checkbox", { name: "reveal", onchange: toggle }, t("Reveal secrets"));
  revealer.hidden = true;

  /** @type {(version: Api.Version, before?: Api.Version) => HTMLElement} */
  const versionRow = (version, before) => {
    // A version from before the key became a secret is restored as a secret.
    const start = { ...version, secret: version.secret || latest.secret };
    const restore = () => editItem(name, latest.deleted ? undefined : latest, list.restart, { from: start });
    const restorable = version.version < latest.version && version.value !== undefined && can("propose", name);
    return row(
      [
        h("a", { href: links.namespace(name, { revision: version.version }) }, `r${version.version}`),
        version.version === latest.version && !version.deleted && [" ", badge("good", t("Current"))],
      ],
      version.deleted
        ? badge("warn", t("Deleted"))
        : [sideOf(version, before?.deleted ? undefined : before), secretChangeNote(version.secretChange)],
      [
        version.operator,
        h("small", {}, time(version.createdAt)),
        version.author && version.author !== version.operator && h("small", {}, t("Written by {name}", { name: version.author })),
        approvalOf(version),
        version.reason && h("small", "reason", version.reason),
      ],
      h(
        "div",
        "row-actions",
        restorable && button(t("Restore"), restore, "link"),
        h("a", { href: links.import(version.importId) }, t("See the change")),
      ),
    );
  };
  const list = pagedList({
    route,
    query: () => ({ key, reveal }),
    signal,
    draw: (/** @type {Api.Version[]} */ versions) => {
      if (list.onFirstPage()) [latest] = versions;
      if (versions.some(({ masked }) => masked)) revealer.hidden = !can("reveal", name);
      return table(
        "history",
        [t("Version"), t("Value"), t("Operator"), ""],
        versions.map((version, i) => versionRow(version, versions[i + 1])),
      );
    },
    none: () => empty(t("No earlier versions")),
  });
  return [
    heading(t("History of {key}", { key }), { trail: trailTo(name), actions: revealer }),
    h("section", "card", list.element),
  ];
}

/** @param {Api.Version} version */
function approvalOf({ approvers, emergency }) {
  if (!approvers) return undefined;
  if (!emergency) return h("small", {}, t("Approved by {name}", { name: approvers.join(", ") }));
  const passed = t("Passed by {name}: {reason}", { name: approvers[approvers.length - 1], reason: emergency });
  return h("small", {}, badge("bad", t("Emergency")), " ", passed);
}
