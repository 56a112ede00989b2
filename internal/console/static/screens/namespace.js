// The items of one namespace, at its latest revision or an earlier one.
import { call, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go, links, remember } from "../lib/links.js";
import { listOf, namespacesOf } from "../lib/namespaces.js";
import { can } from "../lib/session.js";
import { button, linkButton, searchBox } from "../ui/controls.js";
import { callout, empty } from "../ui/feedback.js";
import { keyedRow, pagedList, table } from "../ui/list.js";
import { nameOf } from "../ui/status.js";
import { flagsOf, valueOf } from "../ui/values.js";
import { itemRoute } from "./conflict.js";
import { editList } from "./edit-list.js";
import { deleteItem, editItem } from "./edit.js";
import { namespaceFrame } from "./namespace-frame.js";
import { restoreRevision, retire } from "./previews.js";
import { waitingIn } from "./waiting.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Visit} from "../lib/links.js" */

/**
 * A value that, if it is a secret, is fetched only when the person asks for it.
 * @param {Api.NamespaceRef} at
 * @param {Api.Item} item
 */
function revealable(at, item) {
  if (!item.masked || !can("reveal", at)) return valueOf(item);
  const cell = h("div");
  const hide = () => fill(cell, valueOf(item), button(t("Reveal"), reveal, "link"));
  const reveal = async () => {
    const revealed = await call("GET", itemRoute(at, item.key), { query: { reveal: true, revision: at.revision } });
    fill(cell, valueOf(revealed), button(t("Hide"), hide, "link"));
  };
  hide();
  return cell;
}

/**
 * @param {Api.Name} name
 * @param {number} shown
 * @param {number} latest
 * @param {() => string} q
 */
function revisionPicker(name, shown, latest, q) {
  const open = (/** @type {number} */ revision) => go(links.namespace(name, { revision: revision < latest && revision, q: q() }));
  const input = h("input", { type: "number", name: "revision", min: 1, max: latest, value: shown, required: true });
  input.ariaLabel = t("Revision");
  input.onchange = () => input.reportValidity() && open(input.valueAsNumber);
  return [
    h("button", { disabled: shown <= 1, "aria-label": t("Earlier revision"), onclick: () => open(shown - 1) }, "‹"),
    h("label", {}, t("Revision"), input, t("of {n}", { n: latest })),
    h("button", { disabled: shown >= latest, "aria-label": t("Later revision"), onclick: () => open(shown + 1) }, "›"),
  ];
}

/**
 * @param {Api.Name} name
 * @param {Child} waiting
 */
function keylessScreen(name, waiting) {
  const add = button(t("Add a key"), () => editItem(name, undefined, (key) => go(links.namespace(name, { key }))), "primary");
  const advice = t("Check the spelling. If it is right, the first key creates it.");
  return [
    namespaceFrame(name, add),
    waiting,
    h("section", "card", empty(t("{name} has no keys of its own", { name: nameOf(name) }), advice)),
  ];
}

/** @param {Visit} visit */
export async function namespaceScreen({ params: [app, env], query, signal }) {
  const route = path`/configs/${app}/${env}`;
  const [namespaces, waiting] = await Promise.all([namespacesOf(app, signal), waitingIn({ app, env }, signal)]);
  const listed = namespaces.find((namespace) => namespace.env === env.toLowerCase());
  if (!listed && can("propose", { app, env })) return keylessScreen({ app, env }, waiting.summary);
  /** @type {Api.NamespaceRef} */
  const name = listed ?? (await call("GET", route, { query: { limit: 1 }, signal }));
  const past = query.revision && Number(query.revision) !== name.revision ? query.revision : undefined;
  const writable = !past && can("propose", name);
  // With only, the list has just that key, which a search might leave for a later page.
  let [q, only] = [query.key ?? query.q, query.key];
  const picker = h("div", "revisions");
  const showRevision = (/** @type {number} */ shown) => {
    name.revision = past ? name.revision : Math.max(name.revision, shown);
    fill(
      picker,
      revisionPicker(name, shown, name.revision, () => q),
    );
  };
  // A later page keeps to the revision of the first, so after a change the list starts again, at the key.
  const changed = (/** @type {string} */ key) => (list.onFirstPage() ? list.restart() : find((search.value = key), key));
  /** @param {Api.Item} item */
  const editButtons = (item) => {
    const whole = listOf(item);
    return [
      button(t("Edit"), () => editItem(name, item, changed), "link"),
      whole && button(t("Edit the list"), () => editList(name, whole), "link"),
      button(t("Delete"), () => deleteItem(name, item, changed), "link"),
    ];
  };

  /** @type {(at: Api.NamespaceRef, item: Api.Item) => HTMLElement} */
  const itemRow = (at, item) =>
    keyedRow(
      item.key,
      [h("code", {}, item.key), item.description && h("small", {}, item.description)],
      revealable(at, item),
      h("div", "flags", flagsOf(item), !past && waiting.marksOf(item.key)),
      h(
        "div",
        { class: "row-actions", role: "group", "aria-label": item.key },
        h("a", { href: links.history(name, item.key) }, t("History")),
        writable && editButtons(item),
      ),
    );
  const deletedKeys = () => h("a", { href: links.search({ q, app, env, deleted: true }) }, t("Look among deleted keys"));
  const allKeys = () => button(t("Show all keys"), () => find((search.value = "")), "link");
  const list = pagedList({
    route,
    query: () => ({ q, key: only, revision: past }),
    signal,
    draw: (/** @type {Api.Item[]} */ items, page) => {
      const at = /** @type {Api.Namespace} */ (page);
      showRevision(at.revision);
      const rows = items.map((item) => itemRow(at, item));
      return [table("items", [t("Key"), t("Value"), "", ""], rows), q && h("div", "pager", only ? allKeys() : deletedKeys())];
    },
    none: () => (q ? empty(t("Nothing matches"), undefined, deletedKeys()) : empty(t("This revision has no keys"))),
  });
  /** @type {(text: string, key?: string) => Promise<void>} */
  const find = (text, key = "") => {
    [q, only] = [text, key];
    remember({ q, key });
    return list.restart();
  };
  const search = searchBox(t("Search keys, values and descriptions"), q, find);
  showRevision(Number(past ?? name.revision));

  return [
    namespaceFrame(name, [
      writable && !name.retired && button(t("Retire…"), () => retire({ app, env }), "quiet"),
      linkButton(t("Compare envs"), links.compare(name)),
      writable && button(t("Add a key"), () => editItem(name, undefined, (key) => find((search.value = key), key)), "primary"),
      past && can("propose", name) && button(t("Restore this revision…"), () => restoreRevision(name, Number(past)), "primary"),
    ]),
    !past && waiting.summary,
    past &&
      callout(
        "warn",
        t("This is an earlier revision, and cannot be edited."),
        " ",
        h("a", { href: links.namespace(name) }, t("Go to the latest")),
      ),
    h("section", "card", h("div", "toolbar", search, picker), list.element),
  ];
}
