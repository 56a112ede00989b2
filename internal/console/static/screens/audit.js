// Who did what, newest first.
import { h } from "../lib/dom.js";
import { localTime, t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { can } from "../lib/session.js";
import { button, heading, picker, searchBox, select, time } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { narrowing, pagedList, row, table } from "../ui/list.js";
import { badge, nameOf } from "../ui/status.js";
import { detailsOf } from "./audit-details.js";

/** @import {Visit} from "../lib/links.js" */
/** @import {Tone} from "../ui/feedback.js" */

/** @returns {Record<string, [name: string, tone: Tone]>} */
function actions() {
  return {
    change: [t("Change"), "info"],
    apply: [t("Apply"), "plain"],
    cancel: [t("Cancel"), "plain"],
    schedule: [t("Schedule"), "info"],
    rollout: [t("Rollout"), "info"],
    abort: [t("Abort"), "warn"],
    propose: [t("Propose"), "plain"],
    approve: [t("Approve"), "good"],
    reject: [t("Reject"), "plain"],
    emergency: [t("Emergency"), "bad"],
    reveal: [t("Reveal secrets"), "warn"],
    export: [t("Export"), "plain"],
    download: [t("Download"), "plain"],
    refusal: [t("Refusal"), "bad"],
    settings: [t("Settings"), "plain"],
  };
}

/** The actions whose ref is always an import's id. */
const ON_IMPORTS = ["change", "apply", "propose", "approve", "reject", "emergency", "schedule", "rollout", "abort"];

/** @param {Api.AuditRecord} record */
function recordRow(record) {
  const [name, tone] = actions()[record.action] ?? [record.action, "plain"];
  const linked = record.ref && ON_IMPORTS.includes(record.action) && can("read", record);
  return row(
    time(record.time, true),
    record.principal || "—",
    badge(tone, name),
    [
      record.app && nameOf(record),
      record.revision ? ` r${record.revision}` : "",
      record.key && h("div", {}, h("code", {}, record.key)),
    ],
    [
      detailsOf(record),
      record.ref && (linked ? h("a", { href: links.import(record.ref) }, t("See the change")) : h("small", {}, record.ref)),
    ],
  );
}

/** @param {string} [since] an age, or a time */
function startOf(since) {
  if (!since) return undefined;
  const [, count, unit] = /^(\d+)([mhd])$/.exec(since) ?? [];
  const minutes = Number(count) * ({ m: 1, h: 60, d: 24 * 60 }[unit] ?? NaN);
  const start = unit ? Date.now() - minutes * 60_000 : Date.parse(since);
  return start ? localTime(new Date(start)).slice(0, 16) : undefined;
}

/** @param {Visit} visit */
export function auditScreen({ query, signal }) {
  const filter = {
    principal: query.principal,
    action: query.action,
    app: query.app,
    env: query.env,
    key: query.key,
    since: query.since,
  };
  const list = pagedList({
    route: "/audit",
    query: () => filter,
    signal,
    draw: (/** @type {Api.AuditRecord[]} */ records) =>
      table("audit", [t("Time"), t("Who"), t("Action"), t("Where"), t("Details")], records.map(recordRow)),
    none: () => empty(t("Nothing matches"), t("A name must be given whole. In an app or an env, * stands for any text.")),
  });
  const narrow = narrowing(filter, list);
  const named = Object.entries(actions()).map(([value, [name]]) => /** @type {[string, string]} */ ([value, name]));
  /** @type {[string, string][]} */
  const periods = [
    ["", t("Any time")],
    ["1h", t("The last hour")],
    ["24h", t("The last day")],
    ["7d", t("The last week")],
    ["30d", t("The last 30 days")],
  ];
  const toolbar = h(
    "div",
    "toolbar",
    searchBox(t("Who"), filter.principal, (principal) => narrow({ principal }), "principal"),
    searchBox(t("App"), filter.app, (app) => narrow({ app }), "app"),
    searchBox(t("Env"), filter.env, (env) => narrow({ env }), "env"),
    searchBox(t("Key"), filter.key, (key) => narrow({ key }), "key"),
    picker(t("Action"), select("action", [["", t("Any action")], ...named], filter.action), (action) => narrow({ action })),
    picker(t("Time"), select("since", periods, filter.since), (since) => narrow({ since })),
  );
  const exportShown = () => go(links.report("AUDIT", { ...filter, since: undefined, "timeRange.start": startOf(filter.since) }));
  return [
    heading(t("Audit log"), { actions: button(t("Export the log"), exportShown) }),
    h("section", "card", toolbar, list.element),
  ];
}
