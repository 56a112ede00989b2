// What can be done with an import. Whatever would publish is previewed first.
import { Code, download, hasCode, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, here, links } from "../lib/links.js";
import { can } from "../lib/session.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { bullets } from "../ui/feedback.js";
import { remarkField, text } from "../ui/forms.js";
import { changeCount, published, settled } from "../ui/status.js";
import { act } from "./act.js";
import { promote, replace, replacements, restoreRevision, retire } from "./previews.js";
import { decisionButtons } from "./proposal.js";
import { rolloutButtons } from "./rollout.js";
import { redoLink } from "./upload.js";

const preview = { dryRun: true, partial: true };

/**
 * Returns a function that opens the form which an import came from, filled in, if that is known.
 * @param {Api.Import} imp
 */
function formOf({ id, asked: { promotion, restoration, retirement } = {}, reason }) {
  const [upload, replacement] = [redoLink(id), replacements.get(id)];
  if (upload) return () => go(upload);
  if (promotion) return () => promote(promotion, reason);
  if (retirement) return () => retire(retirement, reason);
  if (replacement) return () => replace(replacement, reason);
  if (!restoration) return undefined;
  const { app = "", env = "", revision } = restoration;
  return () => (revision ? restoreRevision({ app, env }, revision, reason) : go(links.restore({ ...restoration, reason })));
}

/** @param {Api.Import} imp */
function explainStale(imp) {
  const { kind, parentId, options, reason } = imp;
  const blank = () => (kind === "replacement" ? replace({}, reason) : go(links.upload));
  const again = () => {
    if (!parentId) return (formOf(imp) ?? blank)();
    return act(parentId, kind === "rollback" ? kind : "retry", { query: { ...preview, force: options.force, reason } });
  };
  dialog({
    title: t("This preview is out of date"),
    content: h(
      "p",
      {},
      t("The configuration has changed since it was made, so nothing was applied. Preview again to see what would change now."),
    ),
    confirm: t("Preview again"),
    submit: again,
  });
}

/**
 * What the person should know before an import is published. It is asked for at the click, since a search may have begun.
 * @param {Api.Import} imp
 */
function cautions(imp) {
  const { failed, deleted, pruned } = imp.counts;
  const { q, outcome } = here().query;
  const codes = imp.warningCodes ?? [];
  return bullets([
    (q || outcome) && t("Every change is included, not only those that your search lists."),
    deleted + pruned > 0 && t("{n} key will be deleted.|{n} keys will be deleted.", { n: deleted + pruned }),
    failed > 0 && t("{n} row has errors and is left out.|{n} rows have errors and are left out.", { n: failed }),
    codes.includes("descriptions_cleared") && t("Stored descriptions will be cleared."),
    codes.includes("secrets_made_public") && t("Secrets will be made public."),
    codes.includes("forced") && t("This is forced, so applications may lose their configuration."),
    imp.options.force && imp.kind !== "retirement" && t("Changes that were made later will be overwritten."),
  ]);
}

/** @param {Api.Import} imp */
function applyButton(imp) {
  const [n, { failed }, undo] = [changeCount(imp), imp.counts, imp.kind === "rollback"];
  // With no failed row the import is atomic, though its preview was partial.
  const submit = (reason = "") =>
    act(imp.id, "apply", { query: { partial: String(failed > 0), reason } }).catch((error) => {
      if (!hasCode(error, Code.stale)) throw error;
      explainStale(imp);
    });
  /** @type {(title: string, effect: string, confirm: string) => unknown} */
  const ask = (title, effect, confirm) =>
    dialog({
      title,
      draft: "apply",
      content: [cautions(imp), h("p", {}, effect), !imp.reason && remarkField("reason", t("Reason"))],
      confirm,
      submit: (values) => submit(text(values, "reason")),
    });

  if (imp.warningCodes?.includes("needs_approval")) {
    const propose = () =>
      ask(
        t("Propose {n} change?|Propose {n} changes?", { n }),
        t("Nothing is published until someone else approves it."),
        t("Propose"),
      );
    return button(t("Propose {n} change|Propose {n} changes", { n }), propose, "primary");
  }
  const apply = () => {
    if (!undo && !cautions(imp)) return submit();
    const effect = t("Running services are told at once. You can roll this back afterwards.");
    return ask(t("Publish {n} change?|Publish {n} changes?", { n }), effect, undo ? t("Roll back") : t("Publish"));
  };
  if (undo) return button(t("Roll back {n} change|Roll back {n} changes", { n }), apply, "primary");
  return button(failed ? t("Apply only the valid rows") : t("Apply {n} change|Apply {n} changes", { n }), apply, "primary");
}

/** @param {Api.Import} imp */
function cancelButton({ id }) {
  const confirm = () =>
    dialog({
      title: t("Cancel this import?"),
      content: h("p", {}, t("None of it will be published. You can retry it afterwards.")),
      confirm: t("Cancel the import"),
      danger: true,
      submit: () => act(id, "cancel"),
    });
  return button(t("Cancel the import"), confirm);
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function importActions(imp, signal) {
  const { id, status, counts, parentId } = imp;
  const unapplied = counts.failed + counts.notApplied > 0;
  const fixIt = () => download(path`/imports/${id}/fixit`, `fixit-${id}.xlsx`);
  const workbook = settled(status) && counts.failed > 0 && button(t("Download the fix-it workbook"), fixIt);
  const mayChange = can("propose") && imp.namespaces.every((name) => can("propose", name));
  if (status === "PROPOSED") return [workbook, mayChange && cancelButton(imp), decisionButtons(imp, signal)];
  if (status === "ROLLING" && imp.rollout) return rolloutButtons(imp, imp.rollout);
  if (!mayChange) return [workbook];
  if (!settled(status) || status === "SCHEDULED") return [imp.phase !== "sweeping" && cancelButton(imp)];

  const redo = !published(status) && status !== "PREVIEWED" && formOf(imp);
  const conflicts = imp.kind === "rollback" && !imp.options.force && imp.errors.some(({ code }) => code === "version_conflict");
  const retryable = status !== "SUCCESS" && status !== "PREVIEWED" && (unapplied || imp.errors.length === 0);
  const undoable = published(status) && changeCount(imp) > 0;
  return [
    status === "PREVIEWED" && button(t("Discard"), () => act(id, "cancel"), "quiet"),
    redo && button(imp.kind === "file" ? t("Change the file or options") : t("Change the request"), redo),
    workbook,
    conflicts &&
      parentId &&
      button(t("Overwrite later changes"), () => act(parentId, "rollback", { query: { ...preview, force: true } })),
    imp.errorCode === "needs_force" &&
      button(t("Preview going ahead anyway"), () => act(id, "retry", { query: { ...preview, force: true } }), "danger"),
    retryable && button(t("Preview a retry"), () => act(id, "retry", { query: preview })),
    undoable && button(t("Preview a rollback"), () => act(id, "rollback", { query: preview })),
    status === "PREVIEWED" && (changeCount(imp) > 0 || imp.kind === "retirement") && applyButton(imp),
  ];
}
