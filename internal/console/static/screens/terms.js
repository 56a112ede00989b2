// What a person should know before they change a namespace, and their choice of when and how the change goes out.
import { call, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentences, t, timeZone } from "../lib/i18n.js";
import { callout } from "../ui/feedback.js";
import { field } from "../ui/forms.js";
import { nameOf } from "../ui/status.js";

/**
 * The fields of a rollout and a schedule, and the words of the button that sends them.
 * @param {string} atOnce the button's words while the fields are empty
 * @param {{open?: boolean, proposes?: boolean, chosen?: (any: boolean) => unknown}} [options]
 */
export function releaseFields(atOnce, { open, proposes, chosen } = {}) {
  const input = (/** @type {string} */ name, /** @type {string} */ placeholder) =>
    h("input", { name, placeholder, autocomplete: "off" });
  const [instances, rollout, bake] = [input("instances", ""), input("rollout", "10%, 50%"), input("bake", "10m")];
  const at = h("input", { type: "datetime-local", name: "at" });
  const verb = h("span", {}, atOnce);
  const fields = h(
    "details",
    { open },
    h("summary", {}, t("Release in steps, or later")),
    field("instances", t("First, these instances"), instances, t("Their names, with commas between them.")),
    h(
      "div",
      "columns",
      field("rollout", t("Then these shares"), rollout, t("The last step is always everyone.")),
      field("bake", t("Healthy time before each next step"), bake, t("If it is empty, someone advances each step.")),
    ),
    field("at", t("Not before"), at, t("In your time zone, {zone}.", { zone: timeZone })),
  );
  const listed = (/** @type {HTMLInputElement} */ { value }) =>
    value
      .replaceAll("％", "%")
      .replace(/\s*[,，、]\s*/g, ",")
      .trim();
  /** @returns {Api.Release} */
  const release = () => ({
    instances: listed(instances),
    rollout: listed(rollout),
    bake: bake.value.trim(),
    at: at.value && new Date(at.value).toISOString(),
  });
  const reword = () => {
    const asked = release();
    const later = asked.at ? t("Schedule it") : (asked.instances || asked.rollout) && t("Start the rollout");
    verb.textContent = (!proposes && later) || atOnce;
    chosen?.(Boolean(later));
  };
  for (const type of ["input", "change"]) fields.addEventListener(type, reword, { capture: true });
  return { fields, verb, release };
}

/**
 * Says who else gets what is in a namespace, if anyone does.
 * @param {Api.Name} name
 * @param {Api.Reach} reach
 */
function sharing(name, { everyApp, includedBy, everyEnv }) {
  const who = [
    everyApp && t("{name} is shared: a change here is for every app that does not override it.", { name: nameOf(name) }),
    !everyApp &&
      includedBy > 0 &&
      t("{n} other app includes {app}, and gets this too.|{n} other apps include {app}, and get this too.", {
        n: includedBy,
        app: name.app,
      }),
    everyEnv && t("It lies beneath every env, production included."),
  ].filter((sentence) => typeof sentence === "string");
  return who.length > 0 && callout("warn", sentences(...who));
}

/**
 * @param {Api.Name} name
 * @param {string} [atOnce] the button's words if the change needs no approval
 */
export async function termsOf(name, atOnce = t("Publish")) {
  /** @type {Api.Reach} */
  const reach = await call("GET", path`/reach/${name.app}/${name.env}`);
  const [proposes, where] = [reach.approvals > 0, { name: nameOf(name), n: reach.approvals }];
  const effect = proposes
    ? t(
        "{name} is protected: nothing changes until someone else approves.|{name} is protected: nothing changes until {n} others approve.",
        where,
      )
    : t("This goes live in {name} at once. You can roll it back from Changes.", where);
  const note = h("p", "about", effect);
  const chosen = (/** @type {boolean} */ later) => (note.hidden = later && !proposes);
  return {
    proposes,
    notes: [note, sharing(name, reach)],
    ...releaseFields(proposes ? t("Propose") : atOnce, { proposes, chosen }),
  };
}
