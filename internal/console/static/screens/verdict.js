// What state an import is in, in words.
import { sentences, t } from "../lib/i18n.js";
import { serverText } from "../lib/messages.js";
import { changeCount, keptCount, partIn } from "../ui/status.js";

/**
 * Says which rows an import goes ahead without.
 * @param {Api.Import} imp
 */
export function leftOut(imp) {
  const n = imp.counts.failed;
  return keptCount(imp)
    ? t("{n} key was changed later, and stays as it is.|{n} keys were changed later, and stay as they are.", { n })
    : t("{n} row has errors and is left out.|{n} rows have errors and are left out.", { n });
}

/** @param {Api.Import} preview */
function whatApplyingDoes(preview) {
  if (preview.warningCodes?.includes("needs_approval")) return t("Once you propose it, someone else must approve it.");
  return preview.scheduledAt || preview.rollout || preview.counts.failed ? "" : t("All of it goes live at once when you apply.");
}

/**
 * What state the import is in, and what that means for the configuration.
 * @param {Api.Import} imp
 * @returns {[headline: string, detail: string]}
 */
export function verdict(imp) {
  const [n, failed] = [changeCount(imp), imp.counts.failed];
  const live = t("{n} change is published|{n} changes are published", { n });
  const skipped = imp.counts.skipped > 0 && t("{n} row was skipped.|{n} rows were skipped.", { n: imp.counts.skipped });
  if (imp.rolledBackInPart) {
    return [
      t("{n} change was published, and then partly rolled back|{n} changes were published, and then partly rolled back", { n }),
      t("Some of its values may still be live. Its rollback lists the keys that were left."),
    ];
  }
  if (imp.rolledBackBy) {
    return [t("{n} change was published, and then rolled back|{n} changes were published, and then rolled back", { n }), ""];
  }
  switch (imp.status) {
    case "PREVIEWED":
      if (n === 0)
        return [t("There is nothing to change"), failed ? leftOut(imp) : t("The stored configuration stays as it is.")];
      return [
        t("{n} change is ready to apply|{n} changes are ready to apply", { n }),
        sentences(t("Nothing is published yet."), failed ? leftOut(imp) : "", whatApplyingDoes(imp)),
      ];
    case "PROPOSED":
      return [
        t("{n} change is waiting for approval|{n} changes are waiting for approval", { n }),
        sentences(
          t("Nothing is published yet."),
          t("Approvals: {given} of {needed}.", { given: imp.proposal?.approvals.length ?? 0, needed: imp.proposal?.needed ?? 1 }),
          partIn(imp) === "author" ? t("You had a hand in it, so someone else must approve it.") : "",
        ),
      ];
    case "SCHEDULED":
      return [
        t("{n} change is waiting for its time|{n} changes are waiting for their time", { n }),
        t("Nothing is published yet."),
      ];
    case "ROLLING":
      return [
        t("{n} change is being rolled out|{n} changes are being rolled out", { n }),
        t("Only the instances in the step have it. All others have the published values."),
      ];
    case "SUCCESS":
      return n
        ? [live, skipped || t("Every row went through.")]
        : [
            skipped ? t("Nothing was changed") : t("Nothing needed changing"),
            skipped || t("The stored configuration stays as it is."),
          ];
    case "PARTIAL":
      return [live, sentences(leftOut(imp), keptCount(imp) ? "" : t("Correct the fix-it workbook and upload it as it is."))];
    case "FAILED":
      if (keptCount(imp)) return [t("Nothing was rolled back"), leftOut(imp)];
      return [
        t("Nothing was published"),
        refused(imp) ? t("The input was refused as a whole.") : serverText(imp.errorMessage ?? ""),
      ];
    case "CANCELLED":
      return [t("Nothing was published"), serverText(imp.errorMessage ?? "")];
    default:
      return [phaseName(imp), t("You can leave this page. A notice tells you when it is done.")];
  }
}

/** @param {Api.Import} imp */
function refused(imp) {
  return imp.counts.total === 0 && imp.errors.length > 0;
}

/** @param {Api.Import} imp */
function phaseName({ phase, blockedBy }) {
  return {
    validating: t("Reading and checking the rows…"),
    waiting: blockedBy
      ? t("Waiting for another import that uses the same namespaces…")
      : t("Waiting for its turn, or for Kafka…"),
    planning: t("Comparing with the stored configuration…"),
    staging: t("Writing the changes. They become visible together at the end…"),
    sweeping: t("Removing what was written. None of it was visible…"),
    done: "",
  }[phase];
}
