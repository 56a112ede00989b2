import { h } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { can, me } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { heading, linkButton, picker, searchBox, select, time } from "../ui/controls.js";
import { empty, progressBar } from "../ui/feedback.js";
import { keyedRow, narrowing, pagedList, table } from "../ui/list.js";
import {
  allStatuses,
  importTitle,
  keptCount,
  nameOf,
  planned,
  settled,
  importBadge,
  statusName,
  unfinished,
} from "../ui/status.js";
import { restoreBefore } from "./restore.js";
import { zonedTime } from "./rollout.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Import} imp */
export function tally(imp) {
  const { counts, status, progress, errors } = imp;
  if (!settled(status)) return progressBar(progress, t("Progress"));
  const [added, changed, deleted] = [{ n: counts.added }, { n: counts.updated }, { n: counts.deleted + counts.pruned }];
  const ahead = planned(status);
  /** @type {[n: number, label: string, style: string][]} */
  const parts = [
    [added.n, ahead ? t("{n} to add", added) : t("{n} added", added), ahead ? "plain" : "good"],
    [changed.n, ahead ? t("{n} to change", changed) : t("{n} changed", changed), ahead ? "plain" : "info"],
    [deleted.n, ahead ? t("{n} to delete", deleted) : t("{n} deleted", deleted), ahead ? "plain" : "warn"],
    [counts.skipped, t("{n} skipped", { n: counts.skipped }), "plain"],
    keptCount(imp)
      ? [counts.failed, t("{n} kept", { n: counts.failed }), "plain"]
      : [counts.failed, t("{n} failed", { n: counts.failed }), "bad"],
    [counts.notApplied, t("{n} not applied", { n: counts.notApplied }), "plain"],
  ];
  const shown = parts.filter(([n]) => n > 0).map(([, label, style]) => h("span", style, label));
  return shown.length > 0
    ? h("div", "tally", shown)
    : h("span", "absent", errors.length > 0 ? t("Refused as a whole") : t("No changes"));
}

/** @param {Api.Import} imp */
export function namespaceNames(imp) {
  const names = imp.namespaces.slice(0, 2).map(nameOf).join(", ");
  const more = (imp.namespaceCount ?? 0) - 2;
  return !importTitle(imp).endsWith(names) && h("small", {}, names, more > 0 && ` +${number(more)}`);
}

/** @param {Api.Import} imp */
function importRow(imp) {
  if (imp.operator === me?.name && !settled(imp.status)) seen("import", imp.id, imp.status);
  return keyedRow(
    imp.id,
    [
      h("a", { href: links.import(imp.id) }, importTitle(imp)),
      namespaceNames(imp),
      imp.reason && h("small", "reason", imp.reason),
    ],
    [importBadge(imp), imp.status === "SCHEDULED" && imp.scheduledAt && h("small", {}, zonedTime(imp.scheduledAt))],
    imp.rolledBackBy && !imp.rolledBackInPart ? h("span", "absent", t("Published, and then undone")) : tally(imp),
    imp.operator,
    [time(imp.createdAt), h("small", {}, restoreBefore(imp))],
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
    live: (/** @type {Api.Import} */ imp) => !settled(imp.status) || unfinished(imp.status),
    draw: (imports) =>
      table("imports", [t("Change"), t("Status"), t("Result"), t("Operator"), t("Started")], imports.map(importRow)),
    none: () =>
      filter.status || filter.operator
        ? empty(t("Nothing matches"), t("Try another status, or the operator’s whole name."))
        : empty(t("No changes yet"), t("Every upload, edit and rollback is listed here."), start()),
  });
  const narrow = narrowing(filter, list);
  const statuses = allStatuses.map((value) => /** @type {[string, string]} */ ([value, statusName(value)]));
  const options = select("status", [["", t("Any status")], ...statuses], filter.status);
  const status = picker(t("Status"), options, (value) => narrow({ status: value }));
  const operator = searchBox(t("Operator"), filter.operator, (name) => narrow({ operator: name }));
  return [heading(t("Changes"), { actions: start() }), h("section", "card", h("div", "toolbar", operator, status), list.element)];
}
