// What can be done with an import. Whatever would publish is previewed first.
import { call, Code, download, hasCode, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { can } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { button, linkButton } from "../ui/controls.js";
import { errorText, notice } from "../ui/feedback.js";
import { dialog, remarkField, text } from "../ui/forms.js";
import { changeCount, settled } from "../ui/status.js";
import { decisionButtons } from "./proposal.js";
import { redoLink } from "./upload.js";

/** @import {Query} from "../lib/api.js" */
/** @import {Child} from "../lib/dom.js" */

/**
 * Acts on an import, and shows the import that does the work.
 * @param {string} id
 * @param {"apply" | "cancel" | "retry" | "rollback"} action
 * @param {Query} [query]
 */
async function act(id, action, query) {
  const from = location.hash;
  try {
    id = (await call("POST", path`/imports/${id}/${action}`, { query })).id;
    seen("import", id, "PENDING");
  } catch (error) {
    // The import has moved on since the screen was drawn, so the screen is drawn again.
    if (!hasCode(error, Code.conflict)) throw error;
    notice(errorText(error), { tone: "bad" });
  }
  if (location.hash === from) go(links.import(id));
}

const preview = { dryRun: true, partial: true };

/** @param {Api.Import} imp */
function explainStale({ id, kind, parentId, options, namespaces }) {
  const again = () => {
    if (parentId) return act(parentId, kind === "rollback" ? kind : "retry", { ...preview, force: options.force });
    return go(kind === "promotion" ? links.compare(namespaces[0]) : (redoLink(id) ?? links.upload));
  };
  // The console does not know what these were asked for with.
  if (["restoration", "replacement", "retirement"].includes(kind)) {
    return notice(t("The configuration has changed since this preview, so nothing was applied. Make a new one."), {
      tone: "bad",
    });
  }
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

/** How the server's warning on a preview of a protected namespace ends. It only decides the button's words. */
const NEEDS_APPROVAL = "needs approval";

/** @param {Child[]} cautions */
function cautionList(cautions) {
  return (
    cautions.length > 0 &&
    h(
      "ul",
      {},
      cautions.map((caution) => h("li", {}, caution)),
    )
  );
}

/**
 * @param {Api.Import} imp
 * @param {Child} cautions
 * @param {(reason: string) => unknown} submit
 */
function proposeButton(imp, cautions, submit) {
  const n = changeCount(imp);
  const confirm = () =>
    dialog({
      title: t("Propose {n} change?|Propose {n} changes?", { n }),
      content: [
        cautions,
        h("p", {}, t("Nothing is published until someone else approves it.")),
        !imp.reason && remarkField("reason", t("Reason")),
      ],
      confirm: t("Propose"),
      submit: (values) => submit(text(values, "reason")),
    });
  return button(t("Propose {n} change|Propose {n} changes", { n }), confirm, "primary");
}

/** @param {Api.Import} imp */
function applyButton(imp) {
  const { failed, deleted, pruned } = imp.counts;
  const n = changeCount(imp);
  const undo = imp.kind === "rollback";
  // With no failed row the import is atomic, though its preview was partial.
  const submit = (reason = "") =>
    act(imp.id, "apply", { partial: String(failed > 0), reason }).catch((error) => {
      if (!hasCode(error, Code.stale)) throw error;
      explainStale(imp);
    });
  const label = undo
    ? t("Roll back {n} change|Roll back {n} changes", { n })
    : failed
      ? t("Apply only the valid rows")
      : t("Apply {n} change|Apply {n} changes", { n });
  const cautions = [
    deleted + pruned > 0 && t("{n} key will be deleted.|{n} keys will be deleted.", { n: deleted + pruned }),
    failed > 0 && t("{n} row has errors and is left out.|{n} rows have errors and are left out.", { n: failed }),
    imp.options.force && t("Changes that were made later will be overwritten."),
  ].filter(Boolean);
  if (imp.warnings.some((warning) => warning.endsWith(NEEDS_APPROVAL))) return proposeButton(imp, cautionList(cautions), submit);
  if (!undo && cautions.length === 0) return button(label, () => submit(), "primary");
  const confirm = () =>
    dialog({
      title: t("Publish {n} change?|Publish {n} changes?", { n }),
      content: [
        cautionList(cautions),
        h("p", {}, t("Running services are told at once. You can roll this back afterwards.")),
        !imp.reason && remarkField("reason", t("Reason")),
      ],
      confirm: undo ? t("Roll back") : t("Publish"),
      submit: (values) => submit(text(values, "reason")),
    });
  return button(label, confirm, "primary");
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

/** @param {Api.Import} imp */
export function importActions(imp) {
  const { id, status, counts, parentId } = imp;
  const unapplied = counts.failed + counts.notApplied > 0;
  const fixIt = () => download(path`/imports/${id}/fixit`, `fixit-${id}.xlsx`);
  const workbook = settled(status) && counts.failed > 0 && button(t("Download the fix-it workbook"), fixIt);
  const mayChange = can("propose") && imp.namespaces.every((name) => can("propose", name));
  if (status === "PROPOSED") return [workbook, mayChange && cancelButton(imp), decisionButtons(imp)];
  if (!mayChange) return [workbook];
  if (!settled(status)) return [imp.phase !== "sweeping" && cancelButton(imp)];

  const published = status === "SUCCESS" || status === "PARTIAL";
  const redo = published ? undefined : redoLink(id);
  const conflicts = imp.kind === "rollback" && !imp.options.force && imp.errors.some(({ code }) => code === "version_conflict");
  const retryable = status !== "SUCCESS" && status !== "PREVIEWED" && (unapplied || imp.errors.length === 0);
  return [
    status === "PREVIEWED" && button(t("Discard"), () => act(id, "cancel"), "quiet"),
    redo && status !== "PREVIEWED" && linkButton(t("Change the file or options"), redo),
    workbook,
    conflicts && parentId && button(t("Overwrite later changes"), () => act(parentId, "rollback", { ...preview, force: true })),
    retryable && button(t("Preview a retry"), () => act(id, "retry", preview)),
    published && changeCount(imp) > 0 && button(t("Preview a rollback"), () => act(id, "rollback", preview)),
    status === "PREVIEWED" && changeCount(imp) > 0 && applyButton(imp),
  ];
}
