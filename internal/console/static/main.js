// Signs in, draws the top bar, and shows the screen that the URL names.
import { call, Code, hasCode } from "./lib/api.js";
import { byId, fill, h } from "./lib/dom.js";
import { ownDrafts } from "./lib/drafts.js";
import { language, switchLanguage, t } from "./lib/i18n.js";
import { followInbox, waitingCount } from "./lib/inbox.js";
import { go, here, links } from "./lib/links.js";
import { borrowToken, can, canExport, forget, me, setPrincipal, setToken } from "./lib/session.js";
import { signIn, signOut, token, tokenSendable } from "./lib/session.js";
import { finishSignIn, returning } from "./lib/sign-in.js";
import { watch } from "./lib/watch.js";
import { accessScreen } from "./screens/access.js";
import { approvalsScreen } from "./screens/approvals.js";
import { auditScreen } from "./screens/audit.js";
import { compareScreen } from "./screens/compare.js";
import { exportFormScreen } from "./screens/export-form.js";
import { exportsScreen } from "./screens/exports.js";
import { historyScreen } from "./screens/history.js";
import { importScreen } from "./screens/import.js";
import { importsScreen } from "./screens/imports.js";
import { instancesScreen } from "./screens/instances.js";
import { layersScreen } from "./screens/layers.js";
import { namespaceScreen } from "./screens/namespace.js";
import { namespacesScreen } from "./screens/namespaces.js";
import { restoreScreen } from "./screens/restore.js";
import { searchScreen } from "./screens/search.js";
import { setsScreen } from "./screens/sets.js";
import { signInScreen } from "./screens/sign-in.js";
import { uploadScreen } from "./screens/upload.js";
import { button } from "./ui/controls.js";
import { empty, errorText, failure, loading } from "./ui/feedback.js";

/** @import {Child} from "./lib/dom.js" */
/** @import {Visit} from "./lib/links.js" */

/** @type {[RegExp, (visit: Visit) => Child | Promise<Child>][]} */
const screens = [
  [/^#\/import$/, uploadScreen],
  [/^#\/imports$/, importsScreen],
  [/^#\/imports\/([^/]+)$/, importScreen],
  [/^#\/configs$/, namespacesScreen],
  [/^#\/configs\/([^/]+)\/([^/]+)$/, namespaceScreen],
  [/^#\/configs\/([^/]+)\/([^/]+)\/history$/, historyScreen],
  [/^#\/configs\/([^/]+)\/([^/]+)\/compare$/, compareScreen],
  [/^#\/configs\/([^/]+)\/([^/]+)\/layers$/, layersScreen],
  [/^#\/configs\/([^/]+)\/([^/]+)\/instances$/, instancesScreen],
  [/^#\/configs\/([^/]+)\/([^/]+)\/sets$/, setsScreen],
  [/^#\/configs\/([^/]+)\/([^/]+)\/access$/, accessScreen],
  [/^#\/search$/, searchScreen],
  [/^#\/restore$/, restoreScreen],
  [/^#\/approvals$/, approvalsScreen],
  [/^#\/audit$/, auditScreen],
  [/^#\/exports$/, exportsScreen],
  [/^#\/exports\/new$/, exportFormScreen],
];

const main = byId("screen");
let visit = new AbortController();
let refusal = "";

function refuse() {
  refusal = signIn()
    ? t("Your sign-in has ended. Sign in again.")
    : t("The server does not accept this token. Check it, or ask for a new one.");
  forget();
}

function sections() {
  return [
    { href: links.imports, name: t("Changes"), allowed: can("read"), routes: /^#\/import/ },
    { href: links.approvals, name: [t("Approvals"), waitingCount], allowed: can("approve"), routes: /^#\/approvals/ },
    { href: links.namespaces, name: t("Configuration"), allowed: can("read"), routes: /^#\/(configs|search|restore)/ },
    { href: links.exports, name: t("Exports"), allowed: canExport(), routes: /^#\/exports/ },
    { href: links.audit, name: t("Audit"), allowed: can("audit"), routes: /^#\/audit/ },
  ].filter(({ allowed }) => allowed);
}

/** Where a person starts: at what they are most likely to have come for. */
function home() {
  if (can("propose")) return links.upload;
  if (can("approve")) return links.approvals;
  return can("audit") ? links.audit : (sections()[0]?.href ?? "#/");
}

function drawBar() {
  const { route } = here();
  fill(
    byId("bar"),
    me && button(t("Skip to content"), () => main.focus(), "skip"),
    h("a", { class: "brand", href: "#/" }, h("img", { src: "console/icon.svg", alt: "" }), "Sluice"),
    h(
      "nav",
      {},
      sections().map(({ href, name, routes }) => h("a", { href, "aria-current": routes.test(route) && "page" }, name)),
    ),
    me && h("span", { class: "who", title: me.name }, me.name),
    button(language === "zh" ? "English" : "中文", () => switchLanguage().then(() => go(location.hash)), "quiet"),
    me && button(t("Sign out"), signOut, "quiet"),
  );
}

/** @param {AbortSignal} signal */
async function identify(signal) {
  try {
    setPrincipal(await call("GET", "/me", { signal }));
  } catch (error) {
    // The token is good, but no principal selects its holder.
    if (!hasCode(error, Code.forbidden)) throw error;
    refusal = errorText(error);
    forget();
  }
}

/** @param {AbortSignal} signal */
async function content(signal) {
  if (returning()) await finishSignIn().catch((error) => (refusal = errorText(error)));
  if (token() && !me) await identify(signal);
  if (me && here().route.length <= 2) history.replaceState(null, "", home());
  if (me) ownDrafts(me.name);
  drawBar();
  followInbox();
  if (!me) return signInScreen(refusal, signal);
  if (sections().length === 0) return empty(t("This token has no grants"), t("Ask an administrator for access."));
  const { route, query } = here();
  for (const [pattern, screen] of screens) {
    const params = pattern.exec(route)?.slice(1).map(decodeURIComponent);
    if (params) return screen({ params, query, signal });
  }
  return empty(t("There is no such page"), t("Check the address, or choose a section above."));
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  if (location.hash.startsWith("#token=")) {
    setToken(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") ?? "");
    history.replaceState(null, "", "#/");
  }
  if (!tokenSendable()) refuse();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  // A control that changes the URL, such as the revision's, keeps the focus.
  const control = document.activeElement?.ariaLabel;
  fill(main, loading());
  const shown = await content(signal).catch((error) => failure(error, () => go(location.hash)));
  if (signal.aborted) return;
  fill(main, shown);
  document.title = [main.querySelector("h1")?.textContent, "Sluice"].filter(Boolean).join(" · ");
  byId("page").scrollTo(0, 0);
  const same = control && main.querySelector(`[aria-label="${CSS.escape(control)}"]:not(:disabled)`);
  /** @type {HTMLElement} */ (same || main.querySelector("[data-focus]") || main).focus({ preventScroll: true });
}

addEventListener("hashchange", show);
addEventListener("unauthenticated", () => {
  refuse();
  show();
});
// A file dropped beside the drop zone would otherwise replace the console.
for (const type of ["dragover", "drop"]) {
  addEventListener(
    type,
    (event) => event instanceof DragEvent && event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
}

drawBar();
if (token() || returning() || location.hash.startsWith("#token=")) {
  show();
} else {
  borrowToken(show);
  // The pause keeps the sign-in form from flashing up before another tab has answered.
  setTimeout(() => token() || main.hasChildNodes() || show(), 200);
}
watch();
