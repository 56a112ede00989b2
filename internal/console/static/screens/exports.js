// Export tasks, with their progress and their files.
import { call, path, save } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { size, t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { serverText } from "../lib/messages.js";
import { reportTitles } from "../lib/reports.js";
import { me } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { button, heading, linkButton, time } from "../ui/controls.js";
import { empty, progressBar } from "../ui/feedback.js";
import { pagedList, row, table } from "../ui/list.js";
import { settled, statusBadge } from "../ui/status.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Task} task */
function taskRoute({ taskId }) {
  return path`/reports/export/tasks/${taskId}`;
}

/**
 * Asks for the task again, because the URL in the list may have expired.
 * @param {Api.Task} task
 */
async function fetchFile(task) {
  /** @type {Api.Task} */
  const { downloadUrl, fileName, errorMessage } = await call("GET", taskRoute(task));
  if (errorMessage) throw new Error(serverText(errorMessage));
  if (!downloadUrl) throw new Error(t("The file is no longer kept. Export it again."));
  save(downloadUrl, fileName ?? "");
}

/** @param {Api.Task} task */
function result({ status, progress, rows, bytes, truncated, errorMessage }) {
  const count = t("{n} row|{n} rows", { n: rows });
  if (!settled(status)) return [progressBar(progress, t("Progress")), h("small", {}, count)];
  if (status !== "SUCCESS" || errorMessage) return serverText(errorMessage);
  return [`${count} · ${size(bytes ?? 0)}`, truncated && h("small", "warn", t("Cut at the row limit: more rows matched."))];
}

/** @param {Api.Task} task */
function scope({ filters = {}, unmasked }) {
  const chosen = Object.entries(filters).map(([name, value]) => {
    if (typeof value === "string" || Array.isArray(value)) return `${name}: ${[value].flat().join(", ")}`;
    return `${name}: ${value.start ?? ""} – ${value.end ?? ""}`;
  });
  return [chosen.length > 0 && h("small", "reason", chosen.join(" · ")), unmasked && h("small", "warn", t("Unmasked"))];
}

/** @param {Visit} visit */
export async function exportsScreen({ signal }) {
  const titles = await reportTitles(signal);
  const start = () => linkButton(t("New export"), links.newExport, "primary");

  /** @type {(task: Api.Task) => HTMLElement} */
  const taskRow = (task) => {
    if (task.operator === me?.name) seen("export", task.taskId, task.status);
    return row(
      [
        h("strong", {}, titles.get(task.reportCode) ?? task.reportCode),
        h("small", {}, task.fileName ?? task.format),
        scope(task),
      ],
      statusBadge(task.status, true),
      result(task),
      [task.operator, h("small", {}, time(task.createdAt))],
      h(
        "div",
        "row-actions",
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
