// The token lives in this tab's session storage. A new tab borrows it from an open one, so that it is
// never kept once every tab is closed.
const KEY = "sluice.token";
const SIGN_IN_KEY = "sluice.sign-in";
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
  sessionStorage.removeItem(SIGN_IN_KEY);
}

/** @returns {Api.SignIn | null} the sign-in that the token came from, if it came from a provider */
export function signIn() {
  return JSON.parse(sessionStorage.getItem(SIGN_IN_KEY) ?? "null");
}

/** @param {Api.SignIn} value */
export function setSignIn(value) {
  sessionStorage.setItem(KEY, value.token);
  sessionStorage.setItem(SIGN_IN_KEY, JSON.stringify(value));
}

/**
 * Gives a new token to every tab that had the old one, because a refresh token may be good only once.
 * @param {Api.SignIn} renewed
 */
export function shareRenewal(renewed) {
  tabs.postMessage({ type: "renewed", old: token(), renewed });
  setSignIn(renewed);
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
    if (data.signIn) setSignIn(data.signIn);
    borrowed();
  };
  tabs.postMessage({ type: "ask" });
}

tabs.addEventListener("message", ({ data }) => {
  if (data.type === "ask" && me) tabs.postMessage({ type: "token", token: token(), signIn: signIn() });
  if (data.type === "renewed" && data.old === token()) setSignIn(data.renewed);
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
  // Every action but audit includes read, and write includes propose.
  const includes = (/** @type {Api.Action} */ allowed) =>
    allowed === action || (action === "read" && allowed !== "audit") || (action === "propose" && allowed === "write");
  return me.grants.some(
    (grant) => grant.allow?.some(includes) && (!name || (fits(grant.app, name.app) && fits(grant.env, name.env))),
  );
}

/**
 * Whether the principal may read every env that an app has, or might have.
 * @param {string} app
 */
export function readsAllEnvs(app) {
  // Only a pattern that fits any env fits the empty name.
  return can("read", { app, env: "" });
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
