// Counts the proposals that wait for the person, and tells them when one of their own has been rejected.
import { notice } from "../ui/feedback.js";
import { importTitle, partIn } from "../ui/status.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { here, links } from "./links.js";
import { can, me } from "./session.js";

const EVERY_MS = 5000;
const COUNTED = 100;
const WEEK_MS = 7 * 24 * 3_600_000;

/** It is empty while nothing waits. */
export const waitingCount = h("span", "count");

/** When rejections were last looked for, for whom, and those that have had a notice in this tab. */
let looked = { by: "", at: 0, told: new Set() };

/** @returns {string[]} the rejections that the person has seen, in any tab */
function acknowledged() {
  return JSON.parse(localStorage.getItem(`sluice.rejections.${me?.name}`) ?? "[]");
}

/** @param {string} id a rejected proposal's */
export function acknowledge(id) {
  localStorage.setItem(`sluice.rejections.${me?.name}`, JSON.stringify([...new Set([id, ...acknowledged()])].slice(0, COUNTED)));
}

async function count() {
  /** @type {Api.Page<Api.Import>} */
  const { items, nextCursor } = await call("GET", "/imports", { query: { status: "PROPOSED", limit: COUNTED } });
  const n = items.filter((imp) => partIn(imp) === "approver").length;
  waitingCount.textContent = nextCursor ? `${n}+` : String(n || "");
}

/** @param {string} operator */
async function tellOfRejections(operator) {
  const now = Date.now();
  if (looked.by !== operator) looked = { by: operator, at: now - WEEK_MS, told: new Set() };
  // An age does not depend on the browser's clock being right.
  const since = `${Math.ceil((now - looked.at) / 60_000) + 1}m`;
  /** @type {Api.Page<Api.Import>} */
  const { items } = await call("GET", "/imports", { query: { status: "CANCELLED", operator, since, limit: COUNTED } });
  looked.at = now;
  for (const imp of items.reverse()) {
    const href = links.import(imp.id);
    if (imp.errorCode !== "rejected" || looked.told.has(imp.id) || acknowledged().includes(imp.id) || here().route === href)
      continue;
    looked.told.add(imp.id);
    notice(t("Your proposal was rejected: {name}", { name: importTitle(imp) }), {
      tone: "bad",
      href,
      dismissed: () => acknowledge(imp.id),
    });
  }
}

let timer = 0;

/** Looks now, and from then on while the tab is in view. A failure leaves things as they were until the next look. */
export function followInbox() {
  clearTimeout(timer);
  timer = setTimeout(followInbox, EVERY_MS);
  if (me && !document.hidden) Promise.allSettled([can("approve") && count(), can("propose") && tellOfRejections(me.name)]);
}
