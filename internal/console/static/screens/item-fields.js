// The fields of one item. What they show is exactly what is sent.
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { INCLUDE_KEY } from "../lib/namespaces.js";
import { choice } from "../ui/controls.js";
import { callout } from "../ui/feedback.js";
import { fault, field } from "../ui/forms.js";
import { lineDiff, numbered } from "../ui/lines.js";
import { orderedRows } from "../ui/ordered.js";

/** The value that tells the server to keep a stored secret. */
const KEEP = "******";

/**
 * A text area turns every line ending into LF. This gives a value its own endings back.
 * @param {string} typed
 * @param {string} original
 */
function withEndings(typed, original) {
  if (typed === original.replace(/\r\n?/g, "\n")) return original;
  return original.includes("\r\n") && !/(?<!\r)\n/.test(original) ? typed.replaceAll("\n", "\r\n") : typed;
}

/**
 * @param {"hotReload" | "secret"} name
 * @param {string} label
 * @param {string} hint
 */
function flag(name, label, hint) {
  const box = choice("checkbox", { name }, label, hint);
  const input = /** @type {HTMLInputElement} */ (box.querySelector("input"));
  return { input, element: h("div", { class: "field", "data-field": name }, box, h("div", "fault")) };
}

/**
 * The apps that a value of INCLUDE_KEY names, as rows.
 * @param {HTMLTextAreaElement} control
 */
function setRows(control) {
  return orderedRows({
    control,
    parse: (text) => text.split(",").flatMap((app) => (app.trim() ? [{ app: app.trim() }] : [])),
    print: (sets) => sets.flatMap(({ app }) => app.trim() || []).join(", "),
    draw: (set, n) =>
      h("input", {
        value: set.app,
        "aria-label": t("Set {n}", { n }),
        autocomplete: "off",
        oninput: ({ target }) => (set.app = target.value),
      }),
    blank: () => ({ app: "" }),
    add: t("Add a set"),
  });
}

/**
 * The field for a value, as suits its kind.
 * @param {HTMLTextAreaElement} control
 * @param {Api.Item | undefined} item
 */
function fieldFor(control, item) {
  if (item?.key === INCLUDE_KEY) return field("value", t("Shared sets"), setRows(control), t("A later set wins."));
  if (item?.form !== "file") return field("value", t("Value"), control);
  control.ariaLabel = t("Content");
  return field("value", t("Content"), numbered(control));
}

/**
 * @param {Api.Item | undefined} stored
 * @param {Api.Item | undefined} start what the fields begin with
 */
export function itemFields(stored, start) {
  const value = h("textarea", { name: "value", class: "value", rows: 4, spellcheck: "false", "data-secret": true });
  const description = h("input", { name: "description", autocomplete: "off" });
  const hotReload = flag("hotReload", t("Hot reload"), t("Services can take the new value without a restart."));
  const secret = flag("secret", t("Secret"), t("Hidden from everyone who lacks the reveal grant."));
  const keepHint = h("small", {}, t("Leave it empty to keep the stored secret."));
  const exposure = callout("warn", t("This makes a secret public: everyone who may read the namespace will see its value."));
  // The items that the two texts came from. A control may have changed their line ends.
  const source = { value: start, description: start };

  const diff = h("div", "field");

  function explain() {
    const [before, after] = [stored?.value, read().value];
    const differs = start?.form === "file" && before !== undefined && after !== undefined && before !== after;
    fill(diff, differs && lineDiff(before, after));
    keepHint.hidden = !(source.value?.masked && stored?.masked);
    exposure.hidden = !stored?.secret || secret.input.checked;
  }
  /** @returns {Pick<Api.Item, "value" | "description" | "hotReload" | "secret">} with no value if the stored secret is to stay */
  function read() {
    const original = source.description?.description ?? "";
    return {
      value: source.value?.masked && value.value === "" ? undefined : withEndings(value.value, source.value?.value ?? ""),
      description: description.value === original.replace(/[\r\n]/g, "") ? original : description.value,
      hotReload: hotReload.input.checked,
      secret: secret.input.checked,
    };
  }

  /**
   * Takes in someone else's version: each field that the person has left alone now shows theirs. Secret is never
   * unticked for them. It returns whether they have changed something that the fields would still change back.
   * @param {Api.Item | undefined} theirs
   */
  function takeIn(theirs) {
    const [mine, before] = [read(), stored];
    stored = theirs;
    if (theirs && before && mine.value === before.value) {
      source.value = theirs;
      value.value = theirs.value ?? "";
      value.dispatchEvent(new Event("change"));
    }
    if (theirs && mine.description === (before?.description ?? "")) {
      source.description = theirs;
      description.value = theirs.description;
    }
    if (theirs && mine.hotReload === Boolean(before?.hotReload)) hotReload.input.checked = theirs.hotReload;
    if (theirs?.secret && !before?.secret) secret.input.checked = true;
    explain();
    if (!theirs || !before) return true;
    const now = read();
    const overwritten = (/** @type {"value" | "description" | "hotReload" | "secret"} */ name) =>
      now[name] !== theirs[name] && theirs[name] !== before[name];
    // Nobody can tell here whether they changed a hidden value.
    return (
      (Boolean(theirs.masked) && now.value !== undefined) ||
      /** @type {const} */ (["value", "description", "hotReload", "secret"]).some(overwritten)
    );
  }

  function body() {
    const item = read();
    if (item.value === undefined && !stored?.masked) throw fault("value", t("The stored secret is gone. Type the value."));
    // An empty box is no decision to make public a deleted key that was a secret.
    const isSecret = item.secret || (stored?.secret ? false : undefined);
    return { ...item, value: item.value ?? KEEP, secret: isSecret, file: start?.form === "file" };
  }

  value.value = start?.value ?? "";
  description.value = start?.description ?? "";
  value.autofocus = Boolean(start);
  hotReload.input.checked = Boolean(start?.hotReload);
  secret.input.checked = Boolean(start?.secret);
  secret.input.onchange = value.oninput = value.onchange = explain;
  explain();
  const valueField = fieldFor(value, start);
  valueField.append(keepHint);
  const attributes = [field("description", t("Description"), description), hotReload.element, secret.element, exposure];
  const elements = [valueField, diff, start?.key !== INCLUDE_KEY && attributes];
  return { elements, read, body, takeIn };
}
