// What can be done with an import. Whatever would publish is previewed first.
import { download, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/links.js";
import { can } from "../lib/session.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { changeCount, keptCount, published, settled } from "../ui/status.js";
import { act, asPreview } from "./act.js";
import { applyButtons } from "./apply.js";
import { decisionButtons } from "./proposal.js";
import { formOf } from "./redo.js";
import { restoreBefore } from "./restore.js";
import { rolloutButtons } from "./rollout.js";
import { redoLink } from "./upload.js";

/** @param {Api.Import} imp */
function cancelButton({ id }) {
  const confirm = () =>
    dialog({
      title: t("Cancel this change?"),
      content: h("p", {}, t("None of it will be published. You can retry it afterwards.")),
      confirm: t("Cancel the change"),
      danger: true,
      submit: () => act(id, "cancel"),
    });
  return button(t("Cancel the change"), confirm);
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function importActions(imp, signal) {
  const { id, status, counts, parentId } = imp;
  const unapplied = counts.failed + counts.notApplied > 0;
  const fixIt = () => download(path`/imports/${id}/fixit`, `fixit-${id}.xlsx`);
  const rejected = imp.errorCode === "rejected";
  const hasRowsToFix = (counts.failed > 0 && !keptCount(imp)) || (rejected && imp.kind !== "edit");
  const workbook = settled(status) && hasRowsToFix && button(t("Download the fix-it workbook"), fixIt);
  const mayChange = can("propose") && imp.namespaces.every((name) => can("propose", name));
  if (status === "PROPOSED") return [workbook, mayChange && cancelButton(imp), decisionButtons(imp, signal)];
  if (status === "ROLLING" && imp.rollout) return rolloutButtons(imp, imp.rollout);
  if (!mayChange) return [workbook];
  if (!settled(status) || status === "SCHEDULED") return [imp.phase !== "sweeping" && cancelButton(imp)];

  const redo = !published(status) && !(status === "PREVIEWED" && imp.kind === "edit") && formOf(imp);
  const redoLabel = imp.kind === "file" ? t("Change the file or options") : t("Change the request");
  const lacksKeys = status === "PREVIEWED" && imp.kind === "file" && imp.warningCodes?.includes("keys_not_in_file");
  const conflicts = imp.kind === "rollback" && !imp.options.force && imp.errors.some(({ code }) => code === "version_conflict");
  const retryable =
    !["SUCCESS", "PREVIEWED"].includes(status) && !rejected && !keptCount(imp) && (unapplied || imp.errors.length === 0);
  const undoable = published(status) && changeCount(imp) > 0;
  return [
    status === "PREVIEWED" && button(t("Discard"), () => act(id, "cancel"), "quiet"),
    redo && (rejected ? button(t("Correct it"), redo, "primary") : button(redoLabel, redo)),
    lacksKeys && button(t("Delete the keys that it lacks…"), () => go(redoLink(id, true))),
    workbook,
    conflicts &&
      parentId &&
      button(t("Overwrite later changes"), () => act(parentId, "rollback", { query: { ...asPreview, force: true } })),
    imp.errorCode === "needs_force" &&
      button(t("Preview going ahead anyway"), () => act(id, "retry", { query: { ...asPreview, force: true } }), "danger"),
    retryable && button(t("Preview a retry"), () => act(id, "retry", { query: asPreview })),
    restoreBefore(imp, "button quiet"),
    undoable && button(t("Preview a rollback"), () => act(id, "rollback", { query: asPreview })),
    status === "PREVIEWED" && (changeCount(imp) > 0 || imp.kind === "retirement") && applyButtons(imp),
  ];
}
