// Export tasks, with their progress and their files.
import { call, download, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { size, t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { serverText } from "../lib/messages.js";
import { reports, titleOf } from "../lib/reports.js";
import { me } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { button, heading, linkButton, time } from "../ui/controls.js";
import { empty, progressBar } from "../ui/feedback.js";
import { keyedRow, pagedList, table } from "../ui/list.js";
import { badge, settled, taskStatus } from "../ui/status.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Task} task */
function taskRoute({ taskId }) {
  return path`/reports/export/tasks/${taskId}`;
}

/**
 * Asks for the task again, because the URL in the list may have expired. Only the URL's signature is used,
 * so that the file comes by the same way as the console, whatever proxy is in between.
 * @param {Api.Task} task
 */
async function fetchFile(task) {
  /** @type {Api.Task} */
  const { downloadUrl, fileName = "", errorMessage } = await call("GET", taskRoute(task));
  if (errorMessage) throw new Error(serverText(errorMessage));
  if (!downloadUrl) throw new Error(t("The file is no longer kept. Export it again."));
  await download(`${taskRoute(task)}/file`, fileName, Object.fromEntries(new URL(downloadUrl).searchParams));
}

/** @param {Api.Task} task */
function result({ status, progress, rows, bytes, truncated, errorMessage, warning }) {
  const count = t("{n} row|{n} rows", { n: rows });
  if (!settled(status)) return [progressBar(progress, t("Progress")), h("small", {}, count)];
  if (status !== "SUCCESS" || errorMessage) return serverText(errorMessage.replace(/\n\s*\w+: /g, ": "));
  if (rows === 0) return t("No row matches. Check the spelling in the filters.");
  return [
    `${count} · ${size(bytes ?? 0)}`,
    truncated && h("small", "warn", t("Cut at the row limit: more rows matched.")),
    warning && h("small", "warn", serverText(warning)),
  ];
}

/**
 * @param {Api.Task} task
 * @param {Api.Report | undefined} report
 */
function filtersOf({ filters = {} }, report) {
  const chosen = Object.entries(filters).map(([name, value]) => {
    const filter = report?.filters.find((f) => f.name === name);
    const label = (/** @type {string} */ one) => filter?.values?.find((choice) => choice.value === one)?.label ?? one;
    const isRange = typeof value === "object" && !Array.isArray(value);
    const status = isRange ? serverText(`${value.start ?? ""} – ${value.end ?? ""}`) : [value].flat().map(label).join(", ");
    return t("{name}: {status}", { name: filter ? titleOf(filter) : name, status });
  });
  return h("small", "reason", chosen.join(" · ") || t("No filters"));
}

/** @param {Visit} visit */
export async function exportsScreen({ signal }) {
  const known = await reports(signal);
  const start = () => linkButton(t("New export"), links.newExport, "primary");

  /** @type {(task: Api.Task) => HTMLElement} */
  const taskRow = (task) => {
    if (task.operator === me?.name) seen("export", task.taskId, task.status);
    const report = known.find(({ code }) => code === task.reportCode);
    const [status, tone] = taskStatus(task);
    return keyedRow(
      task.taskId,
      [
        h("strong", {}, report ? titleOf(report) : task.reportCode),
        task.unmasked && [" ", badge("warn", t("Unmasked"))],
        h("small", {}, task.fileName ?? task.format),
        filtersOf(task, report),
      ],
      badge(tone, status),
      result(task),
      [task.operator, h("small", {}, time(task.createdAt, true))],
      h(
        "div",
        "row-actions",
        settled(task.status) &&
          tone !== "good" &&
          report &&
          linkButton(t("Edit"), links.report(report.code, { redo: task.taskId })),
        Boolean(task.downloadUrl) && button(t("Download"), () => fetchFile(task)),
        !settled(task.status) && button(t("Cancel"), () => call("DELETE", taskRoute(task)).finally(list.refresh)),
      ),
    );
  };
  const list = pagedList({
    route: "/reports/export/tasks",
    limit: 25,
    signal,
    live: (/** @type {Api.Task} */ task) => !settled(task.status),
    draw: (tasks) => table("tasks", [t("Report"), t("Status"), t("Result"), t("Operator"), ""], tasks.map(taskRow)),
    none: () => empty(t("No exports yet"), t("Export a report as a workbook, CSV or PDF."), start()),
  });
  return [heading(t("Exports"), { actions: start() }), h("section", "card", list.element)];
}
