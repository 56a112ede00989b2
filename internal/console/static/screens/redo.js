// Giving a person their request back, to change it or to send it afresh.
import { call, path } from "../lib/api.js";
import { t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { storedItem } from "../lib/namespaces.js";
import { editList } from "./edit-list.js";
import { deleteItem, editItem } from "./edit.js";
import { promote, replace, replacements, restoreRevision, retire } from "./previews.js";
import { redoLink } from "./upload.js";

/**
 * Opens an edit that was not published, over what is stored now.
 * @param {Api.Import} imp
 * @param {string} key
 */
async function editAgain({ id, namespaces: [name], reason }, key) {
  /** @type {Api.Diff[]} */
  const diffs = (await call("GET", path`/imports/${id}/changes`, { query: { limit: 2 } })).items;
  if (diffs.length !== 1 || diffs[0].key !== key) return editList(name, key, reason);
  const stored = await storedItem(name, key);
  const done = () => go(links.namespace(name, { key }));
  const [{ new: proposed, secretChange }] = diffs;
  if (!proposed) return stored ? deleteItem(name, stored, done, reason) : done();
  // The secret that was typed is not given back, and an empty field would keep the stored one instead.
  const title = proposed.masked && secretChange !== "kept" ? t("Edit {key}: type the secret again", { key }) : undefined;
  return editItem(name, stored, done, { from: proposed, reason, title });
}

/**
 * Returns a function that opens the form which an import came from, filled in, if that is known.
 * @param {Api.Import} imp
 */
export function formOf(imp) {
  const { id, kind, key, namespaces, asked: { promotion, restoration, retirement } = {}, reason } = imp;
  const replacement = replacements.get(id);
  if (kind === "file") return () => go(redoLink(id));
  if (key && namespaces.length > 0) return () => editAgain(imp, key);
  if (promotion) return () => promote(promotion, reason);
  if (retirement) return () => retire(retirement, reason);
  if (replacement) return () => replace(replacement, reason);
  if (!restoration) return undefined;
  const { app = "", env = "", revision } = restoration;
  return () => (revision ? restoreRevision({ app, env }, revision, reason) : go(links.restore({ ...restoration, reason })));
}
