// Who stands behind an import, and deciding one that waits for approval.
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { me } from "../lib/session.js";
import { button, time } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { remarkField, text } from "../ui/forms.js";
import { changeCount, partIn } from "../ui/status.js";
import { act } from "./act.js";
import { changesInBrief } from "./import-rows.js";
import { releaseTerms } from "./rollout.js";

/**
 * @param {Api.Import} imp
 * @param {Api.Proposal} proposal
 * @param {AbortSignal} signal
 */
function approve(imp, { round, needed, approvals }, signal) {
  const [last, terms] = [approvals.length + 1 >= needed, releaseTerms(imp)];
  dialog({
    title: t("Approve {n} change?|Approve {n} changes?", { n: changeCount(imp) }),
    draft: "approve",
    content: [
      // The focus starts on the changes, so that they are in view, and a stray Enter approves nothing.
      h("div", { tabindex: -1, autofocus: true }, changesInBrief(imp, signal)),
      terms.map((term) => h("p", {}, term)),
      !last && h("p", {}, t("It then waits for the other approvals.")),
      last && terms.length === 0 && h("p", {}, t("Yours is the last approval that it needs, so it is published at once.")),
      remarkField("comment", t("Comment")),
    ],
    confirm: t("Approve"),
    // The round makes this an approval of what the screen shows, and of nothing newer.
    submit: (values) => act(imp.id, "approve", { body: { round, comment: text(values, "comment") } }),
  });
}

/** @param {Api.Import} imp */
function reject(imp) {
  dialog({
    title: t("Reject this proposal?"),
    draft: "reject",
    content: [
      h("p", {}, t("None of it will be published. The author sees your reason.")),
      remarkField("reason", t("Reason"), { required: true }),
    ],
    confirm: t("Reject"),
    danger: true,
    submit: (values) => act(imp.id, "reject", { body: { reason: text(values, "reason") } }),
  });
}

/**
 * @param {Api.Import} imp
 * @param {Api.Proposal} proposal
 */
function pass(imp, { round }) {
  dialog({
    title: t("Publish without approval?"),
    draft: "emergency",
    content: [
      h("p", {}, t("This is for emergencies. It is recorded in the audit log, and raises an alert.")),
      remarkField("emergency", t("Reason"), { required: true }),
    ],
    confirm: t("Publish"),
    danger: true,
    submit: (values) => act(imp.id, "approve", { body: { round, emergency: text(values, "emergency") } }),
  });
}

/**
 * @param {Api.Import} imp
 * @param {AbortSignal} signal
 */
export function decisionButtons(imp, signal) {
  const { proposal } = imp;
  if (imp.status !== "PROPOSED" || !proposal) return [];
  const part = partIn(imp);
  return [
    me?.admin && button(t("Emergency…"), () => pass(imp, proposal), "quiet"),
    (part === "approver" || part === "approved") && button(t("Reject"), () => reject(imp)),
    part === "approver" && button(t("Approve"), () => approve(imp, proposal, signal), "primary"),
  ];
}

/**
 * The author, reason and approvals, where there is more to say than the operator.
 * @param {Api.Import} imp
 */
export function credits({ author, operator, reason, proposal }) {
  const lines = [
    author && (proposal || author !== operator) && [h("dt", {}, t("Author")), h("dd", {}, author)],
    reason && [h("dt", {}, t("Reason")), h("dd", {}, reason)],
    ...(proposal?.approvals ?? []).map((approval) => [
      h("dt", {}, approval.emergency ? t("Passed in an emergency by") : t("Approved by")),
      h("dd", {}, approval.approver, " ", h("small", {}, time(approval.time)), approval.comment && h("p", {}, approval.comment)),
    ]),
  ].filter(Boolean);
  return lines.length > 0 && h("dl", "credits", lines);
}
