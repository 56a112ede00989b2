import { call } from "./api.js";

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
 * The list that an item is a part of, or stands for: hosts, for hosts[0].
 * @param {Api.Item} item
 */
export function listOf({ key, form }) {
  if (form === "file") return undefined;
  return /^(.+?)\[\d+\]/s.exec(key)?.[1] ?? (form === "emptyList" ? key : undefined);
}
