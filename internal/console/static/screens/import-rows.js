// An import's errors by row, and its old and new values by namespace.
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, t } from "../lib/i18n.js";
import { here, links } from "../lib/links.js";
import { columnName, serverText } from "../lib/messages.js";
import { can } from "../lib/session.js";
import { choice, picker, searchBox, select } from "../ui/controls.js";
import { callout, empty } from "../ui/feedback.js";
import { lineDiff } from "../ui/lines.js";
import { byNamespace, narrowing, pagedList, row, table } from "../ui/list.js";
import { badge, changeCount, keptCount, nameOf, planned, published, secretChangeNote, undecided } from "../ui/status.js";
import { attributesOf, flagsOf, sideOf } from "../ui/values.js";

/**
 * Why a rollback leaves a key alone, which is no fault of anyone's.
 * @param {Api.RowError} conflict
 */
function laterChange({ params: { change, operator, time, value } = {} }) {
  if (!change) return t("It has been changed since.");
  const by = { name: operator, time: dateTime(time), value };
  if (change === "deleted") return t("{name} deleted it on {time}.", by);
  if (change === "secret") return t("{name} changed this secret on {time}.", by);
  if (change === "attributes") return t("{name} changed its description or flags on {time}, and not its value.", by);
  return t("{name} set it to “{value}” on {time}.", by);
}

/**
 * Rows that were made from what is stored have no number or column that anyone would know.
 * @param {Api.Import} imp
 * @param {Api.RowError[]} errors
 */
function errorsTable(imp, errors) {
  const { kind } = imp;
  const typed = ["file", "event", "retry"].includes(kind);
  const errorRow = (/** @type {Api.RowError} */ error) => {
    const key = [error.key && h("code", {}, error.key), (error.app || error.env) && h("small", {}, nameOf(error))];
    const problem = kind === "rollback" && error.code === "version_conflict" ? laterChange(error) : serverText(error.message);
    const place = [error.row > 0 ? String(error.row) : "—", error.sheet && h("small", {}, error.sheet)];
    return typed ? row(place, key, columnName(error.field), problem) : row(key, problem);
  };
  return typed
    ? table("errors", [t("Row"), t("Key"), t("Column"), t("Problem")], errors.map(errorRow))
    : table("conflicts", [t("Key"), keptCount(imp) ? t("Later change") : t("Problem")], errors.map(errorRow));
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
  return h("li", {}, serverText(error.message), place && h("small", {}, place));
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function errorsCard(imp, signal) {
  /** @type {(title: string, content: Node, search?: Node) => HTMLElement} */
  const card = (title, content, search) =>
    h("section", { class: "card", id: "errors" }, h("div", "toolbar", h("h2", {}, title), search), content);
  if (imp.counts.total === 0) return card(t("What to correct"), h("ul", "refusals", imp.errors.map(refusalItem)));
  const filter = { errors: here().query.errors };
  const list = pagedList({
    route: path`/imports/${imp.id}/errors`,
    query: () => ({ q: filter.errors }),
    limit: 25,
    signal,
    draw: (/** @type {Api.RowError[]} */ errors) => errorsTable(imp, errors),
    none: () => empty(filter.errors ? t("Nothing matches") : t("No errors")),
  });
  const narrow = narrowing(filter, list);
  const search = searchBox(
    keptCount(imp) ? t("Search keys") : t("Search errors"),
    filter.errors,
    (errors) => narrow({ errors }),
    "errors",
  );
  return card(keptCount(imp) ? t("Kept, because they were changed later") : t("Rows with errors"), list.element, search);
}

/**
 * @param {Api.Diff} diff
 * @param {boolean} whole whether to show all of a long value that is added
 */
function valueCells({ old, new: fresh, secretChange }, whole) {
  if (old?.value !== undefined && fresh?.value !== undefined && old.value !== fresh.value && fresh.form === "file") {
    return h("td", { class: "whole", colspan: 2 }, lineDiff(old.value, fresh.value), attributesOf(fresh, old));
  }
  return [
    h("td", old ? "old" : {}, sideOf(old, fresh)),
    h(
      "td",
      fresh ? "new" : {},
      sideOf(fresh, old, whole && !old),
      secretChangeNote(secretChange),
      !old && fresh && h("div", "flags", flagsOf(fresh)),
    ),
  ];
}

/**
 * @param {Api.Diff} diff
 * @param {boolean} linked whether the key has a history to link to
 * @param {boolean} whole
 */
function diffRow(diff, linked, whole) {
  const key = h("code", {}, diff.key);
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
    h(
      "td",
      {},
      linked ? h("a", { href: links.history(diff, diff.key) }, key) : key,
      !diff.old && diff.new?.description && h("small", {}, diff.new.description),
    ),
    valueCells(diff, whole),
  );
}

/**
 * @param {Api.Diff[]} diffs
 * @param {(diff: Api.Diff) => boolean} linked
 */
function diffTable(diffs, linked, whole = false) {
  const rows = byNamespace(diffs, 4, (diff) => diffRow(diff, linked(diff), whole));
  return table("changes", [t("Change"), t("Key"), t("Old value"), t("New value")], rows);
}

/**
 * An import's changes, a few at a time, for a dialog.
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function changesInBrief({ id }, signal) {
  const draw = (/** @type {Api.Diff[]} */ diffs) => diffTable(diffs, () => false, true);
  return pagedList({ route: path`/imports/${id}/changes`, limit: 5, signal, draw, none: () => empty(t("No changes")) }).element;
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function changesCard(imp, signal) {
  const filter = { q: here().query.q, outcome: here().query.outcome };
  let reveal = false;
  const toggle = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    reveal = target.checked;
    list.refresh();
  };
  const revealer = choice("checkbox", { name: "reveal", onchange: toggle }, t("Reveal secrets"));
  revealer.hidden = true;
  const n = changeCount(imp);
  const whole = callout(
    "info",
    t(
      "This only narrows the list. The import is still all of its {n} change.|This only narrows the list. The import is still all of its {n} changes.",
      { n },
    ),
  );
  const list = pagedList({
    route: path`/imports/${imp.id}/changes`,
    edition: imp.status,
    query: () => {
      whole.hidden = !undecided(imp.status) || !(filter.q || filter.outcome);
      return { ...filter, reveal };
    },
    signal,
    draw: (/** @type {Api.Diff[]} */ diffs) => {
      if (diffs.some((diff) => (diff.new ?? diff.old)?.masked)) {
        revealer.hidden = !imp.namespaces.every((name) => can("reveal", name));
      }
      return diffTable(diffs, (diff) => Boolean(diff.old) || published(imp.status));
    },
    none: () => empty(filter.q || filter.outcome ? t("Nothing matches") : t("No changes")),
  });
  const narrow = narrowing(filter, list);
  /** @type {[string, string][]} */
  const outcomes = [
    ["", t("All changes")],
    ["added", t("Added")],
    ["updated", t("Changed")],
    ["deleted", t("Deleted")],
  ];
  const title = planned(imp.status) ? t("What will change") : n > 0 ? t("What changed") : t("What was not applied");
  const toolbar = h(
    "div",
    "toolbar",
    h("h2", {}, title),
    revealer,
    picker(t("Change"), select("outcome", outcomes, filter.outcome), (outcome) => narrow({ outcome })),
    searchBox(t("Search keys"), filter.q, (q) => narrow({ q })),
  );
  return h("section", { class: "card", id: "changes" }, toolbar, whole, list.element);
}
