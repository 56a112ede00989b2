// The form for an export, made from the fields and filters that the server says a report has.
import { callOnce } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { draftOf, setDraft, tagOf } from "../lib/drafts.js";
import { language, t, timeZone } from "../lib/i18n.js";
import { go, links, stillHere } from "../lib/links.js";
import { reports, titleOf } from "../lib/reports.js";
import { seen } from "../lib/watch.js";
import { choice, heading, select } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { fault, field, form, text } from "../ui/forms.js";
import { badge } from "../ui/status.js";

/** @import {Visit} from "../lib/links.js" */

/**
 * The two ends of a range, of which either may be empty.
 * @param {string} name
 * @param {Record<string, string>} attributes
 * @param {string} startLabel
 * @param {string} endLabel
 */
function range(name, attributes, startLabel, endLabel) {
  const input = (/** @type {string} */ end, /** @type {string} */ label) =>
    h("input", { ...attributes, name: `${name}.${end}`, "aria-label": label });
  const read = (/** @type {FormData} */ values) => {
    const [start, end] = [text(values, `${name}.start`), text(values, `${name}.end`)].map((typed) => {
      // The server would read a time with no zone in the report's.
      return typed && attributes.type === "datetime-local" ? new Date(typed).toISOString() : typed || undefined;
    });
    return start || end ? { start, end } : undefined;
  };
  return { control: h("div", "range", input("start", startLabel), "–", input("end", endLabel)), read };
}

/**
 * A filter's control, and how to read it. An empty control reads as undefined.
 * @param {Api.Filter} filter
 * @param {string} zone
 * @returns {{element: HTMLElement, read: (values: FormData) => unknown}}
 */
function filterField(filter, zone) {
  const name = `filters.${filter.name}`;
  const label = filter.required ? t("{name} (required)", { name: titleOf(filter) }) : titleOf(filter);
  const orNothing = (/** @type {unknown[]} */ list) => (list.length > 0 ? list : undefined);
  const input = h("input", { name, autocomplete: "off" });
  const masked = filter.masked ? t("Works only with “Include secrets”.") : undefined;
  switch (filter.type) {
    case "enum": {
      const hint = masked ?? (filter.required ? undefined : t("With none ticked, all are exported."));
      const boxes = filter.values?.map(({ value, label: shown }) => choice("checkbox", { name, value }, shown || value));
      return { element: field(name, label, h("div", "choices", boxes), hint), read: (values) => orNothing(values.getAll(name)) };
    }
    case "dateRange": {
      const { control, read } = range(name, { type: "date" }, t("First day"), t("Last day"));
      return { element: field(name, label, control, t("Both days are included, in the {zone} time zone.", { zone })), read };
    }
    case "timeRange": {
      const { control, read } = range(name, { type: "datetime-local" }, t("From"), t("Until"));
      return {
        element: field(
          name,
          label,
          control,
          t("The end is not included. Times are in the {zone} time zone.", { zone: timeZone }),
        ),
        read,
      };
    }
    case "numberRange": {
      const { control, read } = range(name, { inputmode: "decimal" }, t("At least"), t("At most"));
      return { element: field(name, label, control, masked ?? t("Both numbers are included.")), read };
    }
    case "list": {
      const read = () => orNothing(input.value.split(/[,，、]/).flatMap((part) => part.trim() || []));
      return { element: field(name, label, input, masked ?? t("Separate several with commas.")), read };
    }
    default:
      return { element: field(name, label, input, masked), read: () => input.value.trim() || undefined };
  }
}

/** @param {Api.Report} report */
function outputFields(report) {
  const sortable = report.fields.filter((f) => f.sortable).map((f) => /** @type {[string, string]} */ ([f.name, titleOf(f)]));
  const order = select("order", [
    ["asc", t("Ascending")],
    ["desc", t("Descending")],
  ]);
  order.ariaLabel = t("Order");
  const by = select("sort", [["", t("The report’s own order")], ...sortable]);
  by.ariaLabel = t("Sort by");
  // The report's own order has no direction to choose.
  order.hidden = true;
  by.onchange = () => (order.hidden = !by.value);
  const format = select("format", [
    ["xlsx", t("Excel workbook (xlsx)")],
    ["csv", "CSV"],
    ["pdf", t("PDF, up to {n} rows", { n: report.maxPdfRows })],
  ]);
  const maxRows = h("input", { type: "number", name: "maxRows" });
  return h(
    "div",
    "columns",
    field("format", t("Format"), format),
    sortable.length > 0 && field("sort", t("Sort by"), h("div", "range", by, order)),
    field(
      "maxRows",
      t("Row limit"),
      maxRows,
      t("The file is cut here. Set it to export more than 100,000 rows; the most is 1,000,000."),
    ),
  );
}

/**
 * Filters as a draft has them.
 * @param {Api.Report} report
 * @param {Record<string, string>} given
 */
function entriesOf(report, given) {
  const entries = Object.entries(given).flatMap(([name, value]) => {
    const filter = report.filters.find((f) => f.name === name.split(".")[0]);
    if (!filter) return [];
    return [filter.type === "enum" ? [`filters.${name}=${value}`, true] : [`filters.${name}`, value]];
  });
  return Object.fromEntries(entries);
}

/**
 * @param {Api.Report} report
 * @param {Record<string, string>} query has the filters that the form starts with or, as redo, the task whose entries it does
 */
function reportForm(report, { redo, ...given }) {
  const draft = `export ${report.code} ${redo ?? tagOf({ ...given, report: "" })}`;
  if (!draftOf(draft)) setDraft(draft, redo ? draftOf(`task ${redo}`) : entriesOf(report, given));
  const filters = report.filters
    .filter((f) => !f.masked || report.canReveal)
    .map((f) => ({ name: f.name, ...filterField(f, report.timeZone) }));
  const columns = report.fields.map((f) =>
    choice("checkbox", { name: "fields", value: f.name, checked: !f.optional }, [
      titleOf(f),
      f.masked && [" ", badge("plain", t("Masked"))],
    ]),
  );

  /** @param {FormData} values */
  async function submit(values) {
    // To the server, no columns would mean the report's own.
    if (!values.has("fields")) throw fault("fields", t("Choose at least one column."));
    const body = {
      reportCode: report.code,
      format: text(values, "format"),
      fields: values.getAll("fields"),
      filters: Object.fromEntries(filters.map(({ name, read }) => [name, read(values)])),
      sort: text(values, "sort") ? { field: text(values, "sort"), order: text(values, "order") } : undefined,
      maxRows: text(values, "maxRows") ? Number(text(values, "maxRows")) : undefined,
      reveal: values.has("reveal"),
      language,
    };
    const [waiting, entries] = [stillHere(), draftOf(draft)];
    /** @type {Api.Task} */
    const task = await callOnce("POST", "/reports/export/async", { body, query: { count: true } });
    setDraft(`task ${task.taskId}`, entries);
    seen("export", task.taskId, "PENDING");
    if (waiting()) go(links.exports);
  }

  const content = [
    filters.length > 0 && [
      h("h2", {}, t("Rows")),
      h(
        "div",
        "columns",
        filters.map(({ element }) => element),
      ),
    ],
    h("h2", {}, t("File")),
    field("fields", t("Columns"), h("div", "choices", columns)),
    outputFields(report),
    report.canReveal &&
      choice(
        "checkbox",
        { name: "reveal" },
        t("Include secrets"),
        t("Nothing is masked: the file will hold secrets and personal data in full."),
      ),
  ];
  return form({ content, actions: h("button", "primary", t("Start the export")), submit, draft });
}

/** @param {Visit} visit */
export async function exportFormScreen({ query, signal }) {
  const items = await reports(signal);
  const top = heading(t("New export"), { trail: [[t("Exports"), links.exports]] });
  if (items.length === 0) return [top, empty(t("There is no report that you may export"), t("Ask an administrator for access."))];
  const report = items.find(({ code }) => code === query.report) ?? items[0];
  const tabs = items.map((r) =>
    h("a", { href: links.report(r.code), "aria-current": r === report && "page" }, titleOf(r), h("small", {}, r.code)),
  );
  const about = report.description && h("p", "about", report.description);
  return [
    top,
    h(
      "div",
      "split",
      h("nav", { class: "reports", "aria-label": t("Report") }, tabs),
      h("section", "card padded", about, reportForm(report, query)),
    ),
  ];
}
