// Editing one item. Every write names the version that it started from, so nobody's change is lost unseen.
import { call, Code, hasCode, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dateTime, t } from "../lib/i18n.js";
import { go, links } from "../lib/links.js";
import { choice } from "../ui/controls.js";
import { callout, notice } from "../ui/feedback.js";
import { dialog, field, remarkField, text } from "../ui/forms.js";
import { nameOf } from "../ui/status.js";
import { valueOf } from "../ui/values.js";

/** The value that tells the server to keep a stored secret. */
const KEEP = "******";

/**
 * @param {Api.Name} name
 * @param {string} key
 */
export function itemRoute({ app, env }, key) {
  return path`/configs/${app}/${env}/items/${key}`;
}

/**
 * Writes an item if it is still at the version that the person has seen. If it is not, this shows who changed it to
 * what, and the next write is made from that version.
 * @param {Api.Name} name
 * @param {Api.Item | undefined} item
 * @param {string} advice what confirming again will do
 */
function guardedWriter(name, item, advice) {
  const conflict = h("div");
  let known = { key: item?.key, version: item?.version ?? 0 };

  /** @type {(method: string, key: string, reason: string, body?: object) => Promise<Api.Import | Api.Item | undefined>} */
  const write = async (method, key, reason, body) => {
    try {
      const headers = { "If-Match": `"${known.key === key ? known.version : 0}"` };
      return await call(method, itemRoute(name, key), { body, headers, query: { reason } });
    } catch (error) {
      if (!hasCode(error, Code.versionMismatch)) throw error;
    }
    /** @type {Api.Page<Api.Version>} */
    const { items } = await call("GET", path`/configs/${name.app}/${name.env}/history`, { query: { key, limit: 1 } });
    const [theirs] = items;
    known = { key, version: theirs.deleted ? 0 : theirs.version };
    const by = { name: theirs.operator, time: dateTime(theirs.createdAt) };
    fill(
      conflict,
      callout(
        "bad",
        h("strong", {}, item ? t("Not saved: this key changed while you had it open") : t("Not saved: this key already exists")),
        h(
          "p",
          {},
          theirs.deleted ? t("{name} deleted it on {time}.", by) : [t("On {time}, {name} set it to:", by), " ", valueOf(theirs)],
        ),
        h("p", {}, advice),
      ),
    );
    return undefined;
  };
  return { conflict, write };
}

/**
 * Shows the proposal that a write to a protected namespace has become. Any other write is done.
 * @param {Api.Import | Api.Item} answer
 * @param {string} published what to say if it is done
 * @param {() => unknown} done
 */
function conclude(answer, published, done) {
  if ("status" in answer) return go(links.import(answer.id));
  notice(published);
  done();
}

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
 * @param {Api.Name} name
 * @param {Api.Item | undefined} item what is stored, if anything
 * @param {(key: string) => unknown} done
 * @param {Api.Item} [draft] what the form starts with
 */
export function editItem(name, item, done, draft = item) {
  const { conflict, write } = guardedWriter(name, item, t("Your text is still below. If you publish again, it replaces theirs."));
  const value = h(
    "textarea",
    { name: "value", class: "value", rows: 4, spellcheck: "false", autofocus: Boolean(draft) },
    draft?.value,
  );
  const description = h("input", { name: "description", value: draft?.description, autocomplete: "off" });
  value.selectionStart = value.value.length;
  const untouched = description.value;
  const flag = (/** @type {"hotReload" | "secret"} */ attribute, /** @type {string} */ label, /** @type {string} */ hint) =>
    h(
      "div",
      { class: "field", "data-field": attribute },
      choice("checkbox", { name: attribute, checked: draft?.[attribute] }, label, hint),
      h("div", "fault"),
    );

  /** @param {FormData} values */
  async function submit(values) {
    const key = draft?.key ?? text(values, "key").trim();
    // An attribute that the person left alone is not sent, so it cannot undo someone else's change.
    /** @type {<T>(now: T, stored: T) => T | undefined} */
    const ifChanged = (now, stored) => (now === stored ? undefined : now);
    const body = {
      value: draft?.masked && value.value === "" ? KEEP : withEndings(value.value, draft?.value ?? ""),
      description: ifChanged(description.value === untouched ? draft?.description : description.value, item?.description),
      hotReload: ifChanged(values.has("hotReload"), item?.hotReload ?? false),
      secret: ifChanged(values.has("secret"), item?.secret ?? false),
    };
    const answer = await write("PUT", key, text(values, "reason"), body);
    if (answer) conclude(answer, t("{key} is published.", { key }), () => done(key));
    return Boolean(answer);
  }

  const keyInput = h("input", {
    name: "key",
    class: "value",
    required: true,
    pattern: ".*\\S.*",
    autocomplete: "off",
    spellcheck: "false",
  });
  dialog({
    title: draft ? t("Edit {key}", { key: draft.key }) : t("Add a key"),
    content: [
      h("p", "about", t("This goes live in {name} at once, unless it needs approval.", { name: nameOf(name) })),
      conflict,
      !draft && field("key", t("Key"), keyInput),
      field("value", t("Value"), value, draft?.masked ? t("Leave it empty to keep the stored secret.") : undefined),
      field("description", t("Description"), description),
      flag("hotReload", t("Hot reload"), t("Services can take the new value without a restart.")),
      flag("secret", t("Secret"), t("Hidden from everyone who lacks the reveal grant.")),
      remarkField("reason", t("Reason")),
    ],
    confirm: t("Publish"),
    submit,
  });
}

/**
 * @param {Api.Name} name
 * @param {Api.Item} item
 * @param {(key: string) => unknown} done
 */
export function deleteItem(name, item, done) {
  const { conflict, write } = guardedWriter(name, item, t("Delete it anyway, or go back."));
  const { key } = item;
  dialog({
    title: t("Delete {key}?", { key }),
    content: [
      h(
        "p",
        {},
        t("It leaves {name} at once, unless it needs approval. You can roll this back from Imports.", { name: nameOf(name) }),
      ),
      conflict,
      remarkField("reason", t("Reason")),
    ],
    confirm: t("Delete"),
    danger: true,
    submit: async (values) => {
      const answer = await write("DELETE", key, text(values, "reason"));
      if (answer) conclude(answer, t("{key} is deleted.", { key }), () => done(key));
      return Boolean(answer);
    },
  });
}
