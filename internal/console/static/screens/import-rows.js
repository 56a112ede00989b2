// An import's errors by row, and its old and new values by namespace.
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";
import { columnName, faultText } from "../lib/messages.js";
import { can } from "../lib/session.js";
import { choice, searchBox, select } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { pagedList, row, table } from "../ui/list.js";
import { badge, changeCount, nameOf, undecided } from "../ui/status.js";
import { flagsOf, sideOf } from "../ui/values.js";

/**
 * Rows that were made from what is stored have no number or column that anyone would know.
 * @param {Api.Import} imp
 * @param {Api.RowError[]} errors
 */
function errorsTable({ kind }, errors) {
  const typed = ["file", "event", "retry"].includes(kind);
  const errorRow = (/** @type {Api.RowError} */ error) => {
    const key = [error.key && h("code", {}, error.key), (error.app || error.env) && h("small", {}, nameOf(error))];
    const problem = h("span", { title: language !== "en" && error.message }, faultText(error));
    const place = [error.row > 0 ? String(error.row) : "—", error.sheet && h("small", {}, error.sheet)];
    return typed ? row(place, key, columnName(error.field), problem) : row(key, problem);
  };
  return typed
    ? table("errors", [t("Row"), t("Key"), t("Column"), t("Problem")], errors.map(errorRow))
    : table("conflicts", [t("Key"), t("Problem")], errors.map(errorRow));
}

// For a config file, an error's sheet is the file's name.
const FILE_NAME = /\/|\.(ya?ml|json|properties|env)$|^\.env\./i;

/** @param {Api.RowError} error */
function placeOf({ sheet = "", row: line }) {
  if (line === 0) return sheet;
  if (FILE_NAME.test(sheet)) return t("{file}, line {line}", { file: sheet, line: String(line) });
  return (sheet && t("sheet “{name}”, ", { name: sheet })) + t("row {row}", { row: String(line) });
}

/** @param {Api.RowError} error */
function refusalItem(error) {
  const place = placeOf(error);
  return h("li", {}, h("span", { title: language !== "en" && error.message }, faultText(error)), place && h("small", {}, place));
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function errorsCard(imp, signal) {
  const card = (/** @type {string} */ title, /** @type {Node} */ content) =>
    h("section", { class: "card", id: "errors" }, h("div", "toolbar", h("h2", {}, title)), content);
  if (imp.counts.total === 0) return card(t("What to correct"), h("ul", "refusals", imp.errors.map(refusalItem)));
  const list = pagedList({
    route: path`/imports/${imp.id}/errors`,
    limit: changeCount(imp) > 0 ? 5 : 50,
    signal,
    draw: (/** @type {Api.RowError[]} */ errors) => errorsTable(imp, errors),
    none: () => empty(t("No errors")),
  });
  return card(t("Rows with errors"), list.element);
}

/** @param {Api.Diff} diff */
function diffRow(diff) {
  const outcome = {
    added: () => badge("good", t("Added")),
    updated: () => badge("info", t("Changed")),
    deleted: () => badge("warn", t("Deleted")),
    pruned: () => [badge("warn", t("Deleted")), h("small", {}, t("Not in the file"))],
  }[diff.outcome];
  return h(
    "tr",
    {},
    h("td", {}, outcome()),
    h("td", {}, h("code", {}, diff.key), !diff.old && diff.new?.description && h("small", {}, diff.new.description)),
    h("td", diff.old ? "old" : {}, sideOf(diff.old, diff.new)),
    h("td", diff.new ? "new" : {}, sideOf(diff.new, diff.old), !diff.old && diff.new && h("div", "flags", flagsOf(diff.new))),
  );
}

/** @param {Api.Diff[]} diffs */
function diffTable(diffs) {
  const rows = diffs.flatMap((diff, i) => [
    (i === 0 || nameOf(diffs[i - 1]) !== nameOf(diff)) &&
      h("tr", "group", h("th", { colspan: 4, scope: "colgroup" }, nameOf(diff))),
    diffRow(diff),
  ]);
  return table("changes", [t("Change"), t("Key"), t("Old value"), t("New value")], rows);
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function changesCard(imp, signal) {
  const query = { q: "", outcome: "", reveal: false };
  const narrow = (/** @type {Partial<typeof query>} */ change) => {
    Object.assign(query, change);
    return "reveal" in change ? list.refresh() : list.restart();
  };
  const reveal = choice(
    "checkbox",
    { name: "reveal", onchange: ({ target }) => narrow({ reveal: target.checked }) },
    t("Reveal secrets"),
  );
  reveal.hidden = true;
  const list = pagedList({
    route: path`/imports/${imp.id}/changes`,
    query: () => query,
    signal,
    draw: (/** @type {Api.Diff[]} */ diffs) => {
      if (diffs.some((diff) => (diff.new ?? diff.old)?.masked))
        reveal.hidden = !imp.namespaces.every((name) => can("reveal", name));
      return diffTable(diffs);
    },
    none: () => empty(query.q || query.outcome ? t("Nothing matches") : t("No changes")),
  });
  const outcome = select("outcome", [
    ["", t("All changes")],
    ["added", t("Added")],
    ["updated", t("Changed")],
    ["deleted", t("Deleted")],
  ]);
  outcome.ariaLabel = t("Change");
  outcome.onchange = () => narrow({ outcome: outcome.value });
  const title = undecided(imp.status)
    ? t("What will change")
    : changeCount(imp) > 0
      ? t("What changed")
      : t("What was not applied");
  const search = searchBox(t("Search keys"), "", (q) => narrow({ q }));
  return h(
    "section",
    { class: "card", id: "changes" },
    h("div", "toolbar", h("h2", {}, title), reveal, outcome, search),
    list.element,
  );
}
