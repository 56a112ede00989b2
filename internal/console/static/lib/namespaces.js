import { call, path } from "./api.js";

/** In an app's base, it lists the apps whose layers lie beneath the app's own. */
export const INCLUDE_KEY = "sluice.include";

/** What an app includes if it states nothing. */
export const SHARED_APP = "application";

/**
 * Those of an app that the person may read, retired ones included.
 * @param {string} app
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.NamespaceRef[]>}
 */
export async function namespacesOf(app, signal) {
  return (await call("GET", "/configs", { query: { app, retired: true, limit: 1000 }, signal })).items;
}

/**
 * A key's item, if it and its namespace exist.
 * @param {Api.Name} name
 * @param {string} key
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.Item | undefined>}
 */
export async function storedItem({ app, env }, key, signal) {
  if (!(await namespacesOf(app, signal)).some((name) => name.env === env)) return undefined;
  return (await call("GET", path`/configs/${app}/${env}`, { query: { key }, signal })).items[0];
}

/**
 * The list that an item is a part of, or stands for: hosts, for hosts[0].
 * @param {Api.Item} item
 */
export function listOf({ key, form }) {
  if (form === "file") return undefined;
  return /^(.+?)\[\d+\]/s.exec(key)?.[1] ?? (form === "emptyList" ? key : undefined);
}
