// Doing something to an import, and then showing what is true of it.
import { call, Code, hasCode, path, unanswered } from "../lib/api.js";
import { t } from "../lib/i18n.js";
import { go, links, stillHere } from "../lib/links.js";
import { seen, showImport } from "../lib/watch.js";
import { errorText, notice } from "../ui/feedback.js";

/** The query that makes a retry or a rollback a preview, which shows the valid rows' changes beside the errors. */
export const asPreview = { dryRun: true, partial: true };

/**
 * Acts on an import, and shows the import that does the work. If the import has moved on, or nobody
 * can tell whether the request arrived, the screen is drawn again from what the server says.
 * @param {string} id
 * @param {"apply" | "advance" | "cancel" | "retry" | "rollback" | "approve" | "reject"} action
 * @param {import("../lib/api.js").Options} [options]
 */
export async function act(id, action, options) {
  const waiting = stillHere();
  try {
    await showImport(call("POST", path`/imports/${id}/${action}`, options));
  } catch (error) {
    const movedOn = hasCode(error, Code.conflict) || (hasCode(error, Code.stale) && action !== "apply");
    if (!movedOn && !unanswered(error)) throw error;
    const unknown = t("No answer came, so this may or may not have happened. Its page shows where it stands.");
    notice(movedOn ? errorText(error) : unknown, { tone: "bad" });
    if (waiting()) go(links.import(id));
    else seen("import", id, "PENDING");
  }
}
