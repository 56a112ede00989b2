// The words and colours for imports and tasks.
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { can, me } from "../lib/session.js";

/** @import {Tone} from "./feedback.js" */

/** @returns {Record<Api.Status, [name: string, tone: Tone]>} */
function statuses() {
  return {
    PENDING: [t("Queued"), "info"],
    RUNNING: [t("Running"), "info"],
    PREVIEWED: [t("Preview ready"), "info"],
    PROPOSED: [t("Awaiting approval"), "warn"],
    SCHEDULED: [t("Scheduled"), "info"],
    ROLLING: [t("Rolling out"), "info"],
    SUCCESS: [t("Published"), "good"],
    PARTIAL: [t("Partly published"), "warn"],
    FAILED: [t("Failed"), "bad"],
    CANCELLED: [t("Cancelled"), "plain"],
  };
}

export const allStatuses = /** @type {Api.Status[]} */ (Object.keys(statuses()));

/** @param {Api.Status} status */
export function settled(status) {
  return status !== "PENDING" && status !== "RUNNING";
}

/**
 * Whether an import's changes have yet to be applied or approved.
 * @param {Api.Status} status
 */
export function undecided(status) {
  return status === "PREVIEWED" || status === "PROPOSED";
}

/**
 * Whether an import's changes are on their way, with no more need of approval.
 * @param {Api.Status} status
 */
export function unfinished(status) {
  return status === "SCHEDULED" || status === "ROLLING";
}

/**
 * Whether an import is a plan that may yet be published.
 * @param {Api.Status} status
 */
export function planned(status) {
  return undecided(status) || unfinished(status);
}

/** @param {Api.Status} status */
export function published(status) {
  return status === "SUCCESS" || status === "PARTIAL";
}

/** @param {Api.Status} status */
export function statusName(status) {
  return statuses()[status][0];
}

/** @param {Api.Status} status */
export function tone(status) {
  return statuses()[status][1];
}

/**
 * An empty file is more often a misspelt filter than a result, so it is not shown as a success.
 * @param {Api.Task} task
 * @returns {[name: string, tone: Tone]}
 */
export function taskStatus({ status, rows, errorMessage, warning }) {
  if (status !== "SUCCESS") return statuses()[status];
  if (errorMessage) return [t("Withdrawn"), "plain"];
  if (warning) return [t("Check the filters"), "warn"];
  return rows === 0 ? [t("No rows"), "warn"] : [t("Ready"), "good"];
}

/**
 * @param {Tone} colour
 * @param {string} label
 */
export function badge(colour, label) {
  return h("span", `badge ${colour}`, label);
}

/** @param {Api.Import} imp */
export function importBadge(imp) {
  const { status, rolledBackBy, rolledBackInPart, errorCode, proposal, emergency, rollout } = imp;
  if (status === "FAILED" && keptCount(imp)) return badge("plain", t("Nothing to roll back"));
  if (rollout?.paused) return badge("warn", t("Rollout paused"));
  if (rollout?.step && (status === "FAILED" || status === "CANCELLED")) return badge(tone(status), t("Rollout aborted"));
  if (errorCode === "rejected") return badge("bad", t("Rejected"));
  if (errorCode === "cancelled" && proposal) return badge("plain", t("Proposal withdrawn"));
  const undone = rolledBackInPart ? badge("warn", t("Partly rolled back")) : badge("plain", t("Rolled back"));
  const outcome = rolledBackBy ? undone : badge(tone(status), statusName(status));
  return emergency ? h("span", { title: emergency }, outcome, " ", badge("bad", t("Emergency"))) : outcome;
}

/** @param {Api.SecretChange} [change] */
export function secretChangeNote(change) {
  const notes = {
    kept: () => h("small", {}, t("The secret is kept")),
    replaced: () => h("small", {}, t("The secret is replaced")),
    emptied: () => h("div", {}, badge("bad", t("The secret is emptied"))),
  };
  return change && notes[change]();
}

/** @param {Api.Name} name */
export function nameOf({ app, env }) {
  return `${app || "?"}/${env || "?"}`;
}

/** @param {Api.Import} imp */
export function importTitle({ kind, key, fileName, namespaces, request }) {
  const name = namespaces.length > 0 ? nameOf(namespaces[0]) : "";
  return {
    file: fileName || t("Uploaded file"),
    event: fileName || t("Request from {name}", { name: request?.source ?? "" }),
    edit: key && name ? t("Edit of {key} in {name}", { key, name }) : t("Edit in {name}", { name }),
    retry: fileName ? t("Retry of {name}", { name: fileName }) : t("Retry"),
    rollback: t("Rollback"),
    promotion: name ? t("Promotion to {name}", { name }) : t("Promotion"),
    restoration: t("Restore"),
    replacement: t("Search and replace"),
    retirement: namespaces.length > 0 ? t("Retirement of {name}", { name: namespaces[0].app }) : t("Retirement"),
  }[kind];
}

/**
 * How many items an import adds, changes or deletes.
 * @param {Api.Import} imp
 */
export function changeCount({ counts }) {
  return counts.added + counts.updated + counts.deleted + counts.pruned + (counts.notCompared ?? 0);
}

/**
 * The person's part in a proposal. The server knows their other names, and which namespaces are protected, so it may still refuse.
 * @param {Api.Import} imp
 */
export function partIn({ author, operator, proposal, namespaces }) {
  if ([author, operator].includes(me?.name)) return "author";
  if (proposal?.approvals.some(({ approver }) => approver === me?.name)) return "approved";
  return namespaces.some((name) => can("approve", name)) ? "approver" : "none";
}

/**
 * How many keys a rollback leaves as they are because they were changed later, if that is its only reason to leave any.
 * @param {Api.Import} imp
 */
export function keptCount({ kind, counts, errors }) {
  return kind === "rollback" && errors.every(({ code }) => code === "version_conflict") ? counts.failed : 0;
}
