// The token lives in this tab's session storage. A new tab borrows it from an open one, so that it is
// never kept once every tab is closed.
const KEY = "sluice.token";
const tabs = new BroadcastChannel("sluice");

/** @type {Api.Principal | undefined} */
export let me;

export function token() {
  return sessionStorage.getItem(KEY) ?? "";
}

/**
 * Starts a session. The token is not known to be good until setPrincipal.
 * @param {string} value
 */
export function setToken(value) {
  me = undefined;
  sessionStorage.setItem(KEY, value);
}

/** Whether the token can go in a header at all. */
export function tokenSendable() {
  return /^[ -~]*$/.test(token());
}

/** @param {Api.Principal} principal */
export function setPrincipal(principal) {
  me = principal;
}

/** Ends this tab's session. */
export function forget() {
  me = undefined;
  sessionStorage.clear();
}

/** Ends every tab's session. Reloading drops whatever was read with the token. */
export function signOut() {
  tabs.postMessage({ type: "sign-out" });
  forget();
  location.reload();
}

/**
 * Asks the other tabs for their token. None may answer, and a busy one answers late.
 * @param {() => void} borrowed
 */
export function borrowToken(borrowed) {
  tabs.onmessage = ({ data }) => {
    if (data.type !== "token" || token()) return;
    tabs.onmessage = null;
    setToken(data.token);
    borrowed();
  };
  tabs.postMessage({ type: "ask" });
}

tabs.addEventListener("message", ({ data }) => {
  if (data.type === "ask" && me) tabs.postMessage({ type: "token", token: token() });
  if (data.type === "sign-out") {
    forget();
    location.reload();
  }
});

/**
 * Whether the principal may do an action in a namespace or, without one, anywhere.
 * This only decides what to show: the server checks for itself.
 * @param {Api.Action} action
 * @param {Api.Name} [name]
 */
export function can(action, name) {
  if (!me || me.admin) return Boolean(me);
  // Every action but audit includes read.
  const includes = (/** @type {Api.Action} */ allowed) => allowed === action || (action === "read" && allowed !== "audit");
  return me.grants.some(
    (grant) => grant.allow?.some(includes) && (!name || (fits(grant.app, name.app) && fits(grant.env, name.env))),
  );
}

/** Whoever may read or audit a namespace has a built-in report. */
export function canExport() {
  return can("read") || can("audit") || Boolean(me?.exports.length);
}

/**
 * @param {string} pattern
 * @param {string} name
 */
function fits(pattern, name) {
  const source = pattern.toLowerCase().replace(/[.+?^${}()|[\]\\]/g, "\\$&");
  return pattern === "" || new RegExp(`^${source.replaceAll("*", ".*")}$`).test(name);
}
