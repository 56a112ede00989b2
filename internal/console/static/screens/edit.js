// Editing one item. Every write names the version that it started from, so nobody's change is lost unseen.
import { call, Code, hasCode, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dateTime, t } from "../lib/i18n.js";
import { go, links, stillHere } from "../lib/links.js";
import { effectText, serverText } from "../lib/messages.js";
import { seen } from "../lib/watch.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { callout, notice } from "../ui/feedback.js";
import { remarkField, text, textField } from "../ui/forms.js";
import { row, table } from "../ui/list.js";
import { nameOf } from "../ui/status.js";
import { sideOf } from "../ui/values.js";
import { itemFields } from "./item-fields.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @param {Api.Name} name
 * @param {string} key
 */
export function itemRoute({ app, env }, key) {
  return path`/configs/${app}/${env}/items/${key}`;
}

/**
 * What a conflict shows, and the words of the one button that goes on in spite of it.
 * @typedef {(theirs: Api.Item | undefined) => {differences: Child, proceed: string}} Explain
 */

/**
 * Writes an item if it is still at the version that the person has seen. If it is not, this shows who changed it
 * and how. From then on the dialog's own button and Enter do nothing: only the conflict's button writes.
 * @param {Api.Name} name
 * @param {Api.Item | undefined} item
 * @param {Explain} explain
 */
function guardedWriter(name, item, explain) {
  const conflict = h("div", { class: "conflict", tabindex: -1 });
  let known = { key: item?.key, version: item?.version ?? 0 };
  let undecided = false;

  /** @param {string} key */
  async function showConflict(key) {
    /** @type {Api.Page<Api.Version>} */
    const { items } = await call("GET", path`/configs/${name.app}/${name.env}/history`, { query: { key, limit: 1 } });
    const [theirs] = items;
    known = { key, version: theirs.deleted ? 0 : theirs.version };
    undecided = true;
    const by = { name: theirs.operator, time: dateTime(theirs.createdAt) };
    const { differences, proceed } = explain(theirs.deleted ? undefined : theirs);
    const goOn = () => {
      undecided = false;
      fill(conflict);
      conflict.closest("form")?.requestSubmit();
    };
    fill(
      conflict,
      callout(
        "bad",
        h("strong", {}, item ? t("Not saved: this key changed while you had it open") : t("Not saved: this key already exists")),
        h("p", {}, theirs.deleted ? t("{name} deleted it on {time}.", by) : t("{name} set it on {time}.", by)),
        differences,
        button(proceed, goOn, "danger"),
      ),
    );
  }

  /** @type {(method: string, key: string, reason: string, body?: object) => Promise<Api.Import | Api.Item | undefined>} */
  const write = async (method, key, reason, body) => {
    if (!undecided || key !== known.key) {
      try {
        const headers = { "If-Match": `"${known.key === key ? known.version : 0}"` };
        return await call(method, itemRoute(name, key), { body, headers, query: { reason } });
      } catch (error) {
        if (!hasCode(error, Code.versionMismatch)) throw error;
      }
      await showConflict(key);
    }
    conflict.focus();
    return undefined;
  };
  return { conflict, write };
}

/**
 * Some versions of an item, each marked where it differs from theirs.
 * @param {([title: string, item: Api.Item] | undefined)[]} versions
 * @param {Api.Item} theirs
 */
function sideBySide(versions, theirs) {
  const sides = versions.filter((side) => side !== undefined);
  const other = sides.find(([, item]) => item !== theirs)?.[1];
  const cells = sides.map(([, item]) => sideOf(item, item === theirs ? other : theirs));
  const titles = sides.map(([title]) => title);
  return h("div", "list", table("differences", titles, row(...cells)));
}

/**
 * Returns what to do with a write's answer: show the proposal that it has become, or say that it is done.
 * @param {() => unknown} done
 */
function concluding(done) {
  const waiting = stillHere();
  return (/** @type {Api.Import | Api.Item} */ answer, /** @type {string} */ published) => {
    if ("status" in answer) return waiting() ? go(links.import(answer.id)) : seen("import", answer.id, "PENDING");
    const effects = answer.effects ?? [];
    const said = [published, answer.warning && serverText(answer.warning), ...effects.map(effectText)].filter(Boolean).join("\n");
    // What the person may not expect stays until it is dismissed.
    const surprising = answer.warning || effects.some(({ kind }) => kind !== "reaches");
    notice(said, surprising ? { tone: "warn", href: links.import(answer.importId) } : {});
    if (waiting()) done();
  };
}

/**
 * @param {Api.Name} name
 * @param {Api.Item | undefined} item what is stored, if anything
 * @param {(key: string) => unknown} done
 * @param {Api.Item} [start] what the form begins with
 */
export function editItem(name, item, done, start = item) {
  const fields = itemFields(item, start);
  const { conflict, write } = guardedWriter(name, item, (theirs) => {
    const overwrites = fields.takeIn(theirs);
    if (!theirs) return { differences: null, proceed: t("Add it again") };
    return {
      differences: sideBySide(
        [item && [t("What you saw"), item], [t("Theirs"), theirs], [t("Yours, as below"), fields.read()]],
        theirs,
      ),
      proceed: overwrites ? t("Overwrite their change") : t("Publish both changes"),
    };
  });
  let key = start?.key ?? "";
  const conclude = concluding(() => done(key));

  /** @param {FormData} values */
  async function submit(values) {
    key = start?.key ?? text(values, "key").trim();
    const body = fields.body();
    const answer = await write("PUT", key, text(values, "reason"), body);
    if (!answer) return false;
    const keptSecret = "secret" in answer && answer.secret && !body.secret;
    conclude(answer, keptSecret ? t("{key} is published, as a secret.", { key }) : t("{key} is published.", { key }));
    return true;
  }

  dialog({
    title: start ? t("Edit {key}", { key }) : t("Add a key"),
    draft: start === item ? `edit ${key}` : `restore ${key} ${start?.version}`,
    content: [
      h("p", "about", t("This goes live in {name} at once, unless it needs approval.", { name: nameOf(name) })),
      conflict,
      !start && textField("key", t("Key"), { class: "value", required: true, pattern: ".*\\S.*", spellcheck: "false" }),
      fields.elements,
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
  const { conflict, write } = guardedWriter(name, item, (theirs) => ({
    differences:
      theirs &&
      sideBySide(
        [
          [t("What you saw"), item],
          [t("Theirs"), theirs],
        ],
        theirs,
      ),
    proceed: t("Delete it anyway"),
  }));
  const { key } = item;
  const conclude = concluding(() => done(key));
  dialog({
    title: t("Delete {key}?", { key }),
    draft: `delete ${key}`,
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
      if (answer) conclude(answer, t("{key} is deleted.", { key }));
      return Boolean(answer);
    },
  });
}
