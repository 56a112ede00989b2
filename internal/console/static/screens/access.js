// Who may do what in a namespace.
import { call, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, t } from "../lib/i18n.js";
import { grantName } from "../lib/messages.js";
import { row, table } from "../ui/list.js";
import { badge } from "../ui/status.js";
import { namespaceFrame } from "./namespace-frame.js";

/** @import {Visit} from "../lib/links.js" */

/** @param {string} way as the server words it */
function wayIn(way) {
  return way
    .replace(/^token /, () => `${t("Token")} `)
    .replace(/^source /, () => `${t("Event source")} `)
    .replace(/^Apollo key /, () => `${t("Apollo key")} `)
    .replace(/^sign-in at (\S+) with (.*)/s, (_, issuer, claims) => t("Sign-in at {issuer} with {claims}", { issuer, claims }));
}

/** @param {Api.Holder} holder */
function holderRow({ name, admin, allow, writesBeneath, waysIn = [], person, expires }) {
  const grants = admin
    ? badge("bad", t("Admin"))
    : allow.map((action) => badge(action === "read" ? "plain" : "info", grantName(action)));
  return row(
    [
      h("strong", {}, name),
      person && h("small", {}, person),
      expires && h("small", {}, t("Until {time}", { time: dateTime(expires) })),
    ],
    [
      h("div", "flags", grants),
      !admin && writesBeneath && h("small", {}, t("Writes beneath it, in {names}", { names: writesBeneath.join(", ") })),
    ],
    waysIn.map((way) => h("small", {}, wayIn(way))),
  );
}

/** @param {Visit} visit */
export async function accessScreen({ params: [app, env], signal }) {
  /** @type {Api.Access} */
  const { approvals, principals } = await call("GET", path`/access/${app}/${env}`, { signal });
  const rule = approvals
    ? t("A change needs {n} approval.|A change needs {n} approvals.", { n: approvals })
    : t("A change needs no approval.");
  const holders = table("access", [t("Who"), t("May"), t("Ways in")], principals.map(holderRow));
  const toolbar = h("div", "toolbar", h("strong", {}, rule), h("span", "absent", t("Grants are in the server’s settings.")));
  return [namespaceFrame({ app, env }), h("section", "card", toolbar, h("div", "list", holders))];
}
