import { language, t } from "./i18n.js";
import { serverText } from "./messages.js";
import { shareRenewal, signIn, token } from "./session.js";

/** @typedef {Record<string, string | number | boolean | undefined>} Query */
/** @typedef {{query?: Query, body?: unknown, headers?: Record<string, string>, signal?: AbortSignal}} Options */

export const Code = { unauthenticated: 40101, forbidden: 40301, conflict: 40901, stale: 40903, versionMismatch: 41201 };

/** A failed call, with a message that is ready to show. Code 0 means that no answer came. */
export class ApiError extends Error {
  /**
   * @param {number} code
   * @param {string} message
   * @param {Api.Detail[]} [details]
   */
  constructor(code, message, details = []) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/**
 * @param {unknown} error
 * @param {number} code
 */
export function hasCode(error, code) {
  return error instanceof ApiError && error.code === code;
}

/**
 * Whether the same call may work later.
 * @param {unknown} error
 */
export function passing(error) {
  return error instanceof ApiError && (error.code === 0 || error.code >= 42900);
}

/**
 * Whether a write that failed this way may have happened all the same.
 * @param {unknown} error
 */
export function unanswered(error) {
  return error instanceof ApiError && (error.code === 0 || error.code >= 50000);
}

/**
 * Leaves out empty and false values.
 * @param {Query} [query]
 */
export function queryString(query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
}

/**
 * A template tag that escapes each value as one segment of a path.
 * @param {TemplateStringsArray} parts
 * @param {string[]} values
 */
export function path(parts, ...values) {
  // A browser resolves a segment of dots however it is escaped. The server trims keys, so a space protects one.
  return String.raw(parts, ...values.map((value) => encodeURIComponent(/^\.\.?$/.test(value) ? `${value} ` : value)));
}

function unreachable() {
  return new ApiError(0, t("The server did not answer. Check your connection, then try again."));
}

/**
 * @param {number} status
 * @param {string} text
 * @param {boolean} [signingIn] whether the call was a step of a sign-in, and so no test of the token
 */
function refusal(status, text, signingIn) {
  if (status === 401 && !signingIn) dispatchEvent(new Event("unauthenticated"));
  try {
    const { code, message, details } = JSON.parse(text);
    if (typeof code === "number") return new ApiError(code, serverText(message), details ?? []);
  } catch {
    // Not JSON, so a proxy answered.
  }
  return new ApiError(status * 100, t("A proxy or the server answered with HTTP status {status}.", { status }));
}

function commonHeaders() {
  return { Authorization: `Bearer ${token()}`, "Accept-Language": language };
}

const RENEW_BEFORE_MS = 30_000;

/** @type {Promise<void> | undefined} */
let renewing;

/** Renews a sign-in that is about to expire. If that fails, the old token is tried, and the server decides. */
async function renew() {
  const { issuer, refreshToken, expires = "" } = signIn() ?? {};
  if (!refreshToken || Date.parse(expires) - Date.now() > RENEW_BEFORE_MS) return;
  renewing ??= call("POST", "/sign-in/refresh", { body: { issuer, refreshToken } })
    .then(shareRenewal, () => undefined)
    .finally(() => (renewing = undefined));
  await renewing;
}

/**
 * @template T
 * @param {string} method
 * @param {string} route
 * @param {Options} options
 * @param {(response: Response) => Promise<T>} read
 */
async function send(method, route, { query, body, headers, signal }, read) {
  const signingIn = route.startsWith("/sign-in");
  if (!signingIn) await renew();
  try {
    const response = await fetch(`api/v1${route}${queryString(query)}`, {
      method,
      signal,
      headers: { ...commonHeaders(), ...(body ? { "Content-Type": "application/json" } : {}), ...headers },
      body: body ? JSON.stringify(body) : undefined,
    });
    if (!response.ok) throw refusal(response.status, await response.text(), signingIn);
    return await read(response);
  } catch (error) {
    throw error instanceof ApiError || signal?.aborted ? error : unreachable();
  }
}

/**
 * Calls a route that answers with JSON. The caller states its type.
 * @param {string} method
 * @param {string} route
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export function call(method, route, options = {}) {
  return send(method, route, options, (response) => response.json());
}

/** @type {Map<string, string>} the Idempotency-Key of each request that may have arrived, and has had no answer */
const inDoubt = new Map();

/**
 * Is call for a write that a person may send again: the server answers a repeat with what the first one made.
 * @param {string} method
 * @param {string} route
 * @param {Options} options
 */
export async function callOnce(method, route, options) {
  const request = JSON.stringify([method, route, options]);
  const key = inDoubt.get(request) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  inDoubt.delete(request);
  try {
    return await call(method, route, { ...options, headers: { ...options.headers, "Idempotency-Key": key } });
  } catch (error) {
    if (!unanswered(error)) throw error;
    inDoubt.set(request, key);
    throw new ApiError(0, t("No answer came, so this may or may not have happened. Send it again: it will not be done twice."));
  }
}

/**
 * Saves a route's answer as a file. It is fetched first, because a link to a file that is gone would fail without a word.
 * @param {string} route
 * @param {string} name
 * @param {Query} [query]
 */
export async function download(route, name, query) {
  const url = URL.createObjectURL(await send("GET", route, { query }, (response) => response.blob()));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * Starts an import. Unlike fetch, XMLHttpRequest reports an upload's progress.
 * @param {File} file
 * @param {Query} query
 * @param {(percent: number) => void} progress
 * @returns {Promise<Api.Import>}
 */
export async function upload(file, query, progress) {
  await renew();
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `api/v1/imports${queryString(query)}`);
    for (const [name, value] of Object.entries(commonHeaders())) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => progress((100 * event.loaded) / event.total);
    request.onload = () =>
      request.status === 202 ? resolve(JSON.parse(request.responseText)) : reject(refusal(request.status, request.responseText));
    request.onerror = () => reject(unreachable());
    const form = new FormData();
    form.append("file", file);
    request.send(form);
  });
}
