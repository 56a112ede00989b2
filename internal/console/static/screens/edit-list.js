// Editing the keys hosts[0], hosts[1] and so on as one list.
import { call, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { stillHere } from "../lib/links.js";
import { listOf } from "../lib/namespaces.js";
import { dialog } from "../ui/dialog.js";
import { fault, field, remarkField } from "../ui/forms.js";
import { orderedRows } from "../ui/ordered.js";
import { preview } from "./previews.js";

/**
 * @typedef {object} Element both of its records are by what follows the index in a key
 * @property {number} [from] the index that it had
 * @property {Record<string, string | null>} stored null for a secret
 * @property {Record<string, string>} values those that have been typed
 */

const MAX_KEYS = 1000;

/**
 * Reads a list. Its versions change whenever any of it does.
 * @param {Api.Name} name
 * @param {string} list
 */
async function readList({ app, env }, list) {
  /** @type {Api.Item[]} */
  const items = [];
  /** @type {Api.Namespace | undefined} */
  let page;
  do {
    const query = { q: `${list}[`, limit: MAX_KEYS, cursor: page?.nextCursor };
    page = /** @type {Api.Namespace} */ (await call("GET", path`/configs/${app}/${env}`, { query }));
    items.push(...page.items.filter((item) => listOf(item) === list && item.key !== list));
    if (items.length > MAX_KEYS) throw new Error(t("A list of more than 1,000 keys is changed by importing its config file."));
  } while (page.nextCursor);
  /** @type {Map<number, Element>} */
  const elements = new Map();
  for (const { key, value } of items.sort((a, b) => (a.position ?? "~").localeCompare(b.position ?? "~"))) {
    const [, index, part] = /^\[(\d+)\](.*)$/s.exec(key.slice(list.length)) ?? [];
    const element = elements.get(Number(index)) ?? { from: Number(index), stored: {}, values: {} };
    element.stored[part] = value ?? null;
    elements.set(Number(index), element);
  }
  return {
    revision: page.revision,
    versions: items.map(({ version }) => version).join(),
    elements: [...elements].sort(([a], [b]) => a - b).map(([, element]) => element),
  };
}

/**
 * @param {Element} element
 * @param {number} n
 */
function elementFields({ from, stored, values }, n) {
  return Object.entries(stored).map(([part, was]) => {
    const label = part.replace(/^\./, "");
    const control = h(/[\r\n]/.test(was ?? "") ? "textarea" : "input", {
      class: "value",
      "aria-label": `${t("Element {n}", { n })} ${label}`.trim(),
      placeholder: was === null && "••••••",
      autocomplete: "off",
      spellcheck: "false",
    });
    // The control may change the line ends of what is put into it.
    control.value = was ?? "";
    const untouched = control.value;
    control.value = values[part] ?? untouched;
    control.oninput = () => {
      if (control.value === untouched && from !== undefined) delete values[part];
      else values[part] = control.value;
    };
    return h("label", {}, label && h("code", {}, label), control);
  });
}

/**
 * @param {Api.Name} name
 * @param {string} list
 * @param {string} [reason]
 */
export async function editList(name, list, reason) {
  const waiting = stillHere();
  const { versions, elements } = await readList(name, list);
  if (!waiting()) return;
  const blanks = () => Object.fromEntries(Object.keys(elements.at(-1)?.stored ?? { "": "" }).map((part) => [part, ""]));
  // A draft has the versions that it was typed over.
  const control = h("input", { name: "elements", value: JSON.stringify({ versions, elements }), "data-secret": true });
  /** @type {() => {versions: string, elements: Element[]}} */
  const typed = () => JSON.parse(control.value);
  const rows = orderedRows({
    control,
    parse: () => typed().elements,
    print: (entries) => JSON.stringify({ ...typed(), elements: entries }),
    draw: elementFields,
    blank: () => ({ stored: blanks(), values: blanks() }),
    add: t("Add an element"),
  });

  /** @param {FormData} values */
  async function submit(values) {
    const now = await readList(name, list);
    if (now.versions !== typed().versions) {
      throw fault(
        "elements",
        t("Someone has changed this list since you began. Go back, and open it again to see their change."),
      );
    }
    const asked = typed().elements.map((element) => ({ from: element.from, values: element.values }));
    return preview("/lists", { app: name.app, env: name.env, key: list, revision: now.revision, elements: asked }, values);
  }
  dialog({
    title: t("Edit the list {key}", { key: list }),
    draft: `list ${list}`,
    content: [
      h("p", "about", t("An element keeps its secrets and descriptions wherever it moves. You see a preview first.")),
      field("elements", t("Elements"), rows),
      remarkField("reason", t("Reason"), { value: reason }),
    ],
    confirm: t("Preview changes"),
    submit,
  });
}
