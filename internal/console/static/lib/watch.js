// Follows the person's unfinished imports and exports, and says when one ends.
import { notice } from "../ui/feedback.js";
import { importTitle, settled, statusName, taskStatus, tone } from "../ui/status.js";
import { call, passing, path } from "./api.js";
import { sleep } from "./dom.js";
import { t } from "./i18n.js";
import { go, here, links, stillHere } from "./links.js";
import { reportTitle } from "./reports.js";
import { me } from "./session.js";

const KEY = "sluice.watched";

/** @returns {Record<string, "import" | "export">} */
function watched() {
  return JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
}

/**
 * Tells the watcher what a screen has shown: work under way is followed, and an end already seen needs no notice.
 * @param {"import" | "export"} kind
 * @param {string} id
 * @param {Api.Status} status
 */
export function seen(kind, id, status) {
  sessionStorage.setItem(KEY, JSON.stringify({ ...watched(), [id]: settled(status) ? undefined : kind }));
}

/**
 * Shows the import that a request answers with. If the person has gone elsewhere meanwhile, they get a notice when it ends.
 * @param {Promise<Api.Import>} request
 */
export async function showImport(request) {
  const waiting = stillHere();
  const imp = await request;
  seen("import", imp.id, "PENDING");
  if (waiting()) go(links.import(imp.id));
  return imp;
}

/**
 * @param {"import" | "export"} kind
 * @param {string} id
 */
async function check(kind, id) {
  const href = kind === "import" ? links.import(id) : links.exports;
  if (here().route === href) return;
  /** @type {Api.Import | Api.Task} */
  const work = await call("GET", kind === "import" ? path`/imports/${id}` : path`/reports/export/tasks/${id}`);
  if (!settled(work.status) || !watched()[id]) return;
  const [status, colour] = "taskId" in work ? taskStatus(work) : [statusName(work.status), tone(work.status)];
  const text =
    "taskId" in work
      ? t("Export of {name}: {status}", { name: await reportTitle(work.reportCode), status })
      : t("{name}: {status}", { name: importTitle(work), status });
  seen(kind, id, work.status);
  notice(text, { tone: colour, href });
}

/** Polls, because a browser has few connections to spare for long waits. It asks nothing while nothing is under way. */
export async function watch() {
  for (;;) {
    for (const [id, kind] of Object.entries(me ? watched() : {})) {
      await check(kind, id).catch((error) => passing(error) || seen(kind, id, "FAILED"));
    }
    await sleep(1000);
  }
}
