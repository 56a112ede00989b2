// The shared sets that lie beneath an app.
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { INCLUDE_KEY, namespacesOf, SHARED_APP, storedItem } from "../lib/namespaces.js";
import { can } from "../lib/session.js";
import { button } from "../ui/controls.js";
import { empty } from "../ui/feedback.js";
import { row, table } from "../ui/list.js";
import { nameOf } from "../ui/status.js";
import { editItem } from "./edit.js";
import { namespaceFrame } from "./namespace-frame.js";

/** @import {Visit} from "../lib/links.js" */

/**
 * @param {string} app
 * @param {AbortSignal} signal
 */
async function setRow(app, signal) {
  const namespaces = (await namespacesOf(app, signal)).filter(({ retired }) => !retired);
  const chips = namespaces.map((name) => h("a", { class: "chip", href: links.namespace(name) }, nameOf(name)));
  return row(
    h("strong", {}, app),
    chips.length > 0 ? h("div", "chips", chips) : h("span", "absent", t("No keys that you may read")),
  );
}

/** @param {Visit} visit */
export async function setsScreen({ params: [app, env], signal }) {
  const base = { app, env: "base" };
  const stated = await storedItem(base, INCLUDE_KEY, signal);
  const sets = (stated?.value ?? SHARED_APP).split(",").flatMap((set) => set.trim().toLowerCase() || []);
  const usual = {
    key: INCLUDE_KEY,
    value: SHARED_APP,
    description: "",
    hotReload: false,
    secret: false,
    version: 0,
    importId: "",
  };
  const title = t("Shared sets of {app}", { app });
  const change = () => editItem(base, stated, () => go(location.hash), { from: stated ? undefined : usual, title });
  const rows = await Promise.all(sets.map((set) => setRow(set, signal)));
  const about = stated
    ? t("They lie beneath every env of {app}. A later set wins, and the app’s own keys win over all.", { app })
    : t("{app} names none, so it gets the one that all apps share.", { app });
  return [
    namespaceFrame({ app, env }, can("propose", base) && button(t("Change the sets"), change, "primary")),
    h(
      "section",
      "card",
      h("div", "toolbar", h("span", "absent", about)),
      h("div", "list", rows.length > 0 ? table("sets", [t("Set"), t("Namespaces")], rows) : empty(t("It includes no set"))),
    ),
  ];
}
