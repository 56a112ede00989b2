// Who stands behind an import, and deciding one that waits for approval.
import { call, Code, hasCode, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { can, me } from "../lib/session.js";
import { seen } from "../lib/watch.js";
import { button, time } from "../ui/controls.js";
import { errorText, notice } from "../ui/feedback.js";
import { dialog, remarkField, text } from "../ui/forms.js";
import { changeCount } from "../ui/status.js";

/**
 * @param {Api.Import} imp
 * @param {"approve" | "reject"} action
 * @param {object} body
 */
async function decide({ id }, action, body) {
  try {
    seen("import", id, (await call("POST", path`/imports/${id}/${action}`, { body })).status);
  } catch (error) {
    // The proposal has moved on since the screen was drawn, so the screen is drawn again.
    if (!hasCode(error, Code.conflict) && !hasCode(error, Code.stale)) throw error;
    notice(errorText(error), { tone: "bad" });
  }
  go(links.import(id));
}

/**
 * @param {Api.Import} imp
 * @param {Api.Proposal} proposal
 */
function approve(imp, { round, needed, approvals }) {
  const last = approvals.length + 1 >= needed;
  dialog({
    title: t("Approve {n} change?|Approve {n} changes?", { n: changeCount(imp) }),
    content: [
      h(
        "p",
        {},
        last
          ? t("Yours is the last approval that it needs, so it is published at once.")
          : t("It then waits for the other approvals."),
      ),
      remarkField("comment", t("Comment")),
    ],
    confirm: t("Approve"),
    // The round makes this an approval of what the screen shows, and of nothing newer.
    submit: (values) => decide(imp, "approve", { round, comment: text(values, "comment") }),
  });
}

/** @param {Api.Import} imp */
function reject(imp) {
  dialog({
    title: t("Reject this proposal?"),
    content: [
      h("p", {}, t("None of it will be published. The author sees your reason.")),
      remarkField("reason", t("Reason"), { required: true }),
    ],
    confirm: t("Reject"),
    danger: true,
    submit: (values) => decide(imp, "reject", { reason: text(values, "reason") }),
  });
}

/**
 * @param {Api.Import} imp
 * @param {Api.Proposal} proposal
 */
function pass(imp, { round }) {
  dialog({
    title: t("Publish without approval?"),
    content: [
      h("p", {}, t("This is for emergencies. It is recorded in the audit log, and raises an alert.")),
      remarkField("emergency", t("Reason"), { required: true }),
    ],
    confirm: t("Publish"),
    danger: true,
    submit: (values) => decide(imp, "approve", { round, emergency: text(values, "emergency") }),
  });
}

/**
 * The server knows a person's other names, and which namespaces are protected, so it may still refuse.
 * @param {Api.Import} imp
 */
export function decisionButtons(imp) {
  const { proposal } = imp;
  if (imp.status !== "PROPOSED" || !proposal) return [];
  const approver = imp.namespaces.some((name) => can("approve", name));
  const own = [imp.author, imp.operator].includes(me?.name);
  const approved = proposal.approvals.some((approval) => approval.approver === me?.name);
  return [
    me?.admin && button(t("Emergency…"), () => pass(imp, proposal), "quiet"),
    approver && !own && button(t("Reject"), () => reject(imp)),
    approver && !own && !approved && button(t("Approve"), () => approve(imp, proposal), "primary"),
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
