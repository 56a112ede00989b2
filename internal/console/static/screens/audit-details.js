// An audit record's detail, which is written for programs, as a person reads it.
import { h } from "../lib/dom.js";
import { dateTime, language, t } from "../lib/i18n.js";
import { grantName } from "../lib/messages.js";

const PAIR = /(\w+)=("(?:[^"\\]|\\.)*"|\{.*\}|.*?)(?: (?=\w+=)|$)/gs;

/** @returns {Record<string, string>} */
function labels() {
  return {
    author: t("Author"),
    operator: t("Operator"),
    principal: t("Who"),
    emergency: t("Emergency"),
    comment: t("Comment"),
    round: t("Round"),
    needed: t("Approvals needed"),
    at: t("Time"),
    step: t("Step"),
    to: t("Goes to"),
    chosen: t("Instances in the step"),
    listed: t("Instances"),
    rollouts: t("Rollout"),
    report: t("Report"),
    format: t("Format"),
    unmasked: t("Unmasked"),
    filters: t("Filters"),
    lost: t("Lost"),
    gained: t("Gained"),
    loosened: t("Loosened"),
  };
}

/** @returns {Record<string, string>} the kinds of change, the places where secrets are shown, and other fixed words */
function words() {
  return {
    file: t("Uploaded file"),
    event: t("Request from another system"),
    edit: t("Edit"),
    retry: t("Retry"),
    rollback: t("Rollback"),
    promotion: t("Promotion"),
    restoration: t("Restore"),
    replacement: t("Search and replace"),
    retirement: t("Retirement"),
    recovery: t("Recovery from a backup"),
    history: t("History"),
    changes: t("Changes"),
    search: t("Search"),
    "fix-it workbook": t("Fix-it workbook"),
  };
}

/**
 * A sentence that was recorded in English. To a reader of Chinese it is offered only beneath its gist.
 * @param {string} gist
 * @param {string} sentence
 */
function recorded(gist, sentence) {
  if (language === "en") return h("small", {}, sentence.replace(/^[a-z]+[A-Z]\w*: /, ""));
  return h("details", {}, h("summary", {}, gist), h("small", { lang: "en" }, sentence));
}

/**
 * @param {string} name
 * @param {string} written
 */
function pair(name, written) {
  const value = /^".*"$/s.test(written)
    ? written
        .slice(1, -1)
        .replace(/\\(["\\])/g, "$1")
        .replaceAll("\\n", " ")
    : written;
  if (name === "digest" || value === "" || value === "{}" || (name === "unmasked" && value === "false")) return undefined;
  if (name === "kind") return h("small", {}, words()[value] ?? value);
  if (name === "cause") return recorded(t("The cause, as recorded"), value);
  if (name === "rows") return h("small", {}, t("{n} row|{n} rows", { n: Number(value) }));
  if (name === "unmasked") return h("small", {}, labels()[name]);
  let status = value;
  if (name === "at") status = dateTime(value, true);
  if (name === "to" && value === "everyone") status = t("Everyone");
  if (name === "filters") status = value.replace(/["{}[\]]/g, "").replace(/,(?=\w+:)/g, " · ");
  return h("small", {}, t("{name}: {status}", { name: labels()[name] ?? name, status }));
}

/** @param {Api.AuditRecord} record */
export function detailsOf({ action, detail = "" }) {
  if (action === "refusal") {
    const grant = /\b(read|propose|write|approve|reveal|audit) grant/.exec(detail)?.[1];
    return recorded(grant ? t("Lacks the grant: {name}", { name: grantName(grant) }) : t("The cause, as recorded"), detail);
  }
  if (/^\w+=/.test(detail)) return [...detail.matchAll(PAIR)].map(([, name, written]) => pair(name, written));
  const [, report] = /^export of (.+)/.exec(detail) ?? [];
  return (
    detail && h("small", {}, report ? t("{name}: {status}", { name: t("Export"), status: report }) : (words()[detail] ?? detail))
  );
}
