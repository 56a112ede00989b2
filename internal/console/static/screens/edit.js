// The dialogs that set and delete one item.
import { call } from "../lib/api.js";
import { baseOf, tagOf } from "../lib/drafts.js";
import { t } from "../lib/i18n.js";
import { go, links, stillHere } from "../lib/links.js";
import { effectText, serverText } from "../lib/messages.js";
import { seen } from "../lib/watch.js";
import { dialog, draftName } from "../ui/dialog.js";
import { notice } from "../ui/feedback.js";
import { remarkField, text, textField } from "../ui/forms.js";
import { guardedWriter, itemRoute, sideBySide } from "./conflict.js";
import { itemFields } from "./item-fields.js";
import { termsOf } from "./terms.js";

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
 * The item as it was when the person began to type a draft, so that what has happened since is a conflict.
 * @param {Api.Name} name
 * @param {string} key
 * @param {Api.Item | undefined} item
 * @param {string} draft
 * @returns {Promise<Api.Item | undefined>}
 */
async function typedOver(name, key, item, draft) {
  const revision = baseOf(draftName(draft), item?.version ?? 0);
  if (revision === (item?.version ?? 0)) return item;
  return revision > 0 ? call("GET", itemRoute(name, key), { query: { revision } }) : undefined;
}

/**
 * @param {Api.Name} name
 * @param {Api.Item | undefined} stored
 * @param {(key: string) => unknown} done
 * @param {{from?: Api.Item, title?: string, reason?: string}} [options] from is what the form begins with, if not what is stored
 */
export async function editItem(name, stored, done, { from, title, reason } = {}) {
  let key = (from ?? stored)?.key ?? "";
  const [draft, waiting] = [`edit ${key} ${from ? tagOf(from) : ""}`, stillHere()];
  const [item, terms] = await Promise.all([typedOver(name, key, stored, draft), termsOf(name)]);
  if (!waiting()) return;
  const start = from ?? item;
  const fields = itemFields(item, start);
  const { conflict, write } = guardedWriter(name, item, (theirs) => {
    const overwrites = fields.takeIn(theirs);
    if (!theirs) return { differences: null, proceed: t("Add it again") };
    const both = terms.proposes ? t("Propose both changes") : t("Publish both changes");
    return {
      differences: sideBySide(
        [item && [t("What you saw"), item], [t("Theirs"), theirs], [t("Yours, as below"), { ...theirs, ...fields.read() }]],
        theirs,
      ),
      proceed: overwrites ? t("Overwrite their change") : both,
    };
  });
  const conclude = concluding(() => done(key));

  /** @param {FormData} values */
  async function submit(values) {
    key = start?.key ?? text(values, "key").trim();
    const body = fields.body();
    const answer = await write("PUT", key, { reason: text(values, "reason"), ...terms.release() }, body);
    if (!answer) return false;
    const keptSecret = "secret" in answer && answer.secret && !body.secret;
    conclude(answer, keptSecret ? t("{key} is published, as a secret.", { key }) : t("{key} is published.", { key }));
    return true;
  }

  dialog({
    title: title ?? (start ? t("Edit {key}", { key }) : t("Add a key")),
    draft,
    wide: start?.form === "file",
    content: [
      terms.notes,
      conflict,
      !start && textField("key", t("Key"), { class: "value", required: true, pattern: ".*\\S.*", spellcheck: "false" }),
      fields.elements,
      remarkField("reason", t("Reason"), { value: reason }),
      terms.fields,
    ],
    confirm: terms.verb,
    submit,
  });
}

/**
 * @param {Api.Name} name
 * @param {Api.Item} item
 * @param {(key: string) => unknown} done
 * @param {string} [reason]
 */
export async function deleteItem(name, item, done, reason) {
  const waiting = stillHere();
  const terms = await termsOf(name, t("Delete"));
  if (!waiting()) return;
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
    content: [terms.notes, conflict, remarkField("reason", t("Reason"), { value: reason }), terms.fields],
    confirm: terms.verb,
    danger: true,
    submit: async (values) => {
      const answer = await write("DELETE", key, { reason: text(values, "reason"), ...terms.release() });
      if (answer) conclude(answer, t("{key} is deleted.", { key }));
      return Boolean(answer);
    },
  });
}
