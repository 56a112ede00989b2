// The inbox of proposals. Each is reviewed on its import's screen.
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { heading, time } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { keyedRow, pagedList, table } from "../ui/list.js";
import { badge, importTitle, partIn } from "../ui/status.js";
import { namespaceNames, tally } from "./imports.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {Api.Import} imp */
function proposalRow(imp) {
  const part = {
    approver: badge("warn", t("Waiting for you")),
    author: badge("plain", t("Your own")),
    approved: badge("good", t("You have approved")),
    none: badge("plain", t("Waiting for others")),
  }[partIn(imp)];
  const approvals = { given: imp.proposal?.approvals.length ?? 0, needed: imp.proposal?.needed ?? 1 };
  return keyedRow(
    imp.id,
    [
      h("a", { href: links.import(imp.id) }, importTitle(imp)),
      namespaceNames(imp),
      imp.reason && h("small", "reason", imp.reason),
    ],
    tally(imp),
    [imp.author ?? imp.operator, h("small", {}, time(imp.createdAt))],
    [part, h("small", {}, t("Approvals: {given} of {needed}.", approvals))],
  );
}

/** @param {Visit} visit */
export function approvalsScreen({ signal }) {
  const list = pagedList({
    route: "/imports",
    query: () => ({ status: "PROPOSED" }),
    limit: 25,
    signal,
    live: () => false,
    draw: (/** @type {Api.Import[]} */ imports) =>
      table("inbox", [t("Proposal"), t("Changes"), t("Author"), t("Status")], imports.map(proposalRow)),
    none: () =>
      empty(t("Nothing is waiting for approval"), t("A change to a protected namespace is listed here until it is decided.")),
  });
  return [heading(t("Approvals")), h("section", "card", list.element)];
}
