// Applying a preview: at once, in steps or at a time, or as a proposal.
import { Code, hasCode } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, here, links } from "../lib/links.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { bullets } from "../ui/feedback.js";
import { fault, remarkField, text } from "../ui/forms.js";
import { changeCount, keptCount } from "../ui/status.js";
import { act, asPreview } from "./act.js";
import { replace } from "./previews.js";
import { formOf } from "./redo.js";
import { releaseTerms } from "./rollout.js";
import { releaseFields } from "./terms.js";
import { leftOut } from "./verdict.js";

/** @param {Api.Import} imp */
function explainStale(imp) {
  const { kind, parentId, options, reason } = imp;
  const blank = () => (kind === "replacement" ? replace({}, reason) : go(links.upload));
  const again = () => {
    if (!parentId) return (formOf(imp) ?? blank)();
    return act(parentId, kind === "rollback" ? kind : "retry", { query: { ...asPreview, force: options.force, reason } });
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
    failed > 0 && leftOut(imp),
    codes.includes("descriptions_cleared") && t("Stored descriptions will be cleared."),
    codes.includes("secrets_made_public") && t("Secrets will be made public."),
    codes.includes("forced") && t("This is forced, so applications may lose their configuration."),
    imp.options.force && imp.kind !== "retirement" && t("Changes that were made later will be overwritten."),
  ]);
}

/**
 * @param {Api.Import} imp
 * @param {Api.Release & {reason?: string}} [additions]
 */
function apply(imp, additions) {
  // With no failed row the import is atomic, though its preview was partial.
  return act(imp.id, "apply", { query: { partial: String(imp.counts.failed > 0), ...additions } }).catch((error) => {
    if (!hasCode(error, Code.stale)) throw error;
    explainStale(imp);
  });
}

/**
 * @param {Api.Import} imp
 * @param {"publish" | "propose" | "release"} purpose
 */
function confirm(imp, purpose) {
  const [n, terms] = [changeCount(imp), releaseTerms(imp)];
  const [title, effect, atOnce] = {
    publish: [
      t("Publish {n} change?|Publish {n} changes?", { n }),
      terms.join(" ") || t("Running services are told at once. You can roll this back afterwards."),
      imp.kind === "rollback" ? t("Roll back") : t("Publish"),
    ],
    propose: [
      t("Propose {n} change?|Propose {n} changes?", { n }),
      t("Nothing is published until someone else approves it."),
      t("Propose"),
    ],
    release: [
      t("Release {n} change in steps, or later|Release {n} changes in steps, or later", { n }),
      t("You can abort it until it reaches everyone."),
      t("Start the rollout"),
    ],
  }[purpose];
  const { fields, verb, release } = releaseFields(atOnce, { open: purpose === "release", proposes: purpose === "propose" });
  dialog({
    title,
    draft: `apply ${purpose}`,
    content: [
      cautions(imp),
      h("p", {}, effect),
      purpose !== "publish" && fields,
      !imp.reason && remarkField("reason", t("Reason")),
    ],
    confirm: verb,
    submit: (values) => {
      const { instances, rollout, at } = release();
      if (purpose === "release" && !instances && !rollout && !at) throw fault("rollout", t("Give instances, shares or a time."));
      return apply(imp, { reason: text(values, "reason"), ...release() });
    },
  });
}

/** @param {Api.Import} imp */
export function applyButtons(imp) {
  const [n, undo] = [changeCount(imp), imp.kind === "rollback"];
  if (imp.warningCodes?.includes("needs_approval")) {
    return button(t("Propose {n} change|Propose {n} changes", { n }), () => confirm(imp, "propose"), "primary");
  }
  const label =
    imp.counts.failed && !keptCount(imp) ? t("Apply only the valid rows") : t("Apply {n} change|Apply {n} changes", { n });
  const publish = () => (undo || cautions(imp) ? confirm(imp, "publish") : apply(imp));
  return [
    n > 0 && button(t("In steps, or later…"), () => confirm(imp, "release")),
    button(undo ? t("Roll back {n} change|Roll back {n} changes", { n }) : label, publish, "primary"),
  ];
}
