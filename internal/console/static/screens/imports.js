import { h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { links, remember } from "../lib/links.js";
import { can, me } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { heading, linkButton, searchBox, select, time } from "../ui/controls.js";
import { empty, progressBar } from "../ui/feedback.js";
import { pagedList, row, table } from "../ui/list.js";
import { allStatuses, importTitle, nameOf, settled, importBadge, statusName } from "../ui/status.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Import} imp */
function outcome({ counts, status, progress, errors }) {
  if (!settled(status)) return progressBar(progress, t("Progress"));
  /** @type {[n: number, label: string, style: string][]} */
  const parts = [
    [counts.added, t("{n} added", { n: counts.added }), "good"],
    [counts.updated, t("{n} changed", { n: counts.updated }), "info"],
    [counts.deleted + counts.pruned, t("{n} deleted", { n: counts.deleted + counts.pruned }), "warn"],
    [counts.failed, t("{n} failed", { n: counts.failed }), "bad"],
    [counts.notApplied, t("{n} not applied", { n: counts.notApplied }), "plain"],
  ];
  const shown = parts.filter(([n]) => n > 0).map(([, label, style]) => h("span", style, label));
  return shown.length > 0
    ? h("div", "tally", shown)
    : h("span", "absent", errors.length > 0 ? t("Refused as a whole") : t("No changes"));
}

/** @param {Api.Import} imp */
function importRow(imp) {
  if (imp.operator === me?.name && !settled(imp.status)) seen("import", imp.id, imp.status);
  const names = imp.namespaces.slice(0, 2).map(nameOf).join(", ");
  const more =
    imp.namespaces.length > 2 ? ` +${number(imp.namespaces.length - 2)}${imp.namespaces.length === 100 ? "…" : ""}` : "";
  return row(
    [h("a", { href: links.import(imp.id) }, importTitle(imp)), !importTitle(imp).endsWith(names) && h("small", {}, names + more)],
    importBadge(imp),
    outcome(imp),
    imp.operator,
    time(imp.createdAt),
  );
}

/** @param {Visit} visit */
export function importsScreen({ query, signal }) {
  const filter = { status: query.status, operator: query.operator };
  const start = () => can("propose") && linkButton(t("New import"), links.upload, "primary");
  const list = pagedList({
    route: "/imports",
    query: () => filter,
    limit: 25,
    signal,
    live: (/** @type {Api.Import} */ imp) => !settled(imp.status),
    draw: (imports) =>
      table("imports", [t("Import"), t("Status"), t("Result"), t("Operator"), t("Started")], imports.map(importRow)),
    none: () =>
      filter.status || filter.operator
        ? empty(t("Nothing matches"), t("Try another status, or the operator’s whole name."))
        : empty(t("No imports yet"), t("Every upload, edit and rollback is listed here."), start()),
  });
  const narrow = (/** @type {Partial<typeof filter>} */ change) => {
    remember(Object.assign(filter, change));
    list.restart();
  };
  const statuses = allStatuses.map((value) => /** @type {[string, string]} */ ([value, statusName(value)]));
  const status = select("status", [["", t("Any status")], ...statuses], filter.status);
  status.ariaLabel = t("Status");
  status.onchange = () => narrow({ status: status.value });
  const operator = searchBox(t("Operator"), filter.operator, (name) => narrow({ operator: name }));
  return [heading(t("Imports"), { actions: start() }), h("section", "card", h("div", "toolbar", operator, status), list.element)];
}
