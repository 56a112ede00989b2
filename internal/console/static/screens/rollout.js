// A change that goes out in steps or at a time: how far it has come, and steering it.
import { h } from "../lib/dom.js";
import { dateTime, t } from "../lib/i18n.js";
import { serverText } from "../lib/messages.js";
import { can } from "../lib/session.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialog.js";
import { callout } from "../ui/feedback.js";
import { badge, published } from "../ui/status.js";
import { act } from "./act.js";

/**
 * A time with the zone that it is shown in.
 * @param {string} time
 */
export function zonedTime(time) {
  const zone = new Intl.DateTimeFormat("en", { timeZoneName: "longOffset" }).formatToParts(new Date(time)).at(-1)?.value ?? "";
  return `${dateTime(time, true)} ${zone.replace("GMT", "UTC")}`;
}

/** @param {number} seconds */
function clock(seconds) {
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

/**
 * When a change goes out, and in which steps, for someone who is about to agree to it.
 * @param {Api.Import} imp
 */
export function releaseTerms({ scheduledAt, rollout, options: { bake } }) {
  const steps = { steps: [...(rollout?.steps ?? []), t("Everyone")].join(" → "), bake: bake ?? "" };
  return [
    scheduledAt && t("It goes ahead at {time}.", { time: zonedTime(scheduledAt) }),
    rollout &&
      (bake
        ? t("It goes to {steps}, each once the step before has been healthy for {bake}.", steps)
        : t("It goes to {steps}, each when someone advances it.", steps)),
  ].filter((term) => typeof term === "string");
}

/**
 * @param {Api.Import} imp
 * @param {Api.Rollout} rollout
 */
function stepList({ status }, { steps, step }) {
  const items = [...steps, t("Everyone")].map((name, i) => {
    const now = status === "ROLLING" && i + 1 === step;
    return h("li", { class: published(status) || i < step ? "reached" : "", "aria-current": now && "step" }, name);
  });
  return h("ol", "steps", items);
}

/** @param {Api.Rollout["checks"][number]} check */
function checkLine({ name, state, time }) {
  const states = {
    passing: badge("good", t("Passing")),
    failed: badge("bad", t("Failed")),
    unknown: badge("warn", t("No result")),
  };
  return [h("dt", {}, t("Check {name}", { name })), h("dd", {}, states[state], " ", h("small", {}, dateTime(time, true)))];
}

/** @param {Api.Rollout} rollout */
function progressLines({ instances, chosen, pickedUp, bakeSecondsLeft, checks }) {
  return [
    h("dt", {}, t("Instances")),
    h("dd", {}, t("{chosen} of {instances} are in this step, and {pickedUp} have picked it up", { chosen, instances, pickedUp })),
    h("dt", {}, t("Next step")),
    h("dd", {}, bakeSecondsLeft === undefined ? t("When someone advances it") : t("In {time}", { time: clock(bakeSecondsLeft) })),
    checks.length === 0 && [h("dt", {}, t("Checks")), h("dd", {}, t("None covers this rollout"))],
  ];
}

/** @param {Api.Import} imp */
export function rolloutCard(imp) {
  const { rollout, status } = imp;
  if (!rollout?.step) return undefined;
  return h(
    "section",
    { class: "card", id: "rollout" },
    h("div", "toolbar", h("h2", {}, t("Rollout"))),
    stepList(imp, rollout),
    rollout.paused && callout("warn", h("strong", {}, t("Paused")), " ", serverText(rollout.paused)),
    h("dl", "credits", status === "ROLLING" && progressLines(rollout), rollout.checks.map(checkLine)),
  );
}

/**
 * @param {Api.Import} imp
 * @param {Api.Rollout} rollout
 * @param {boolean} all
 */
function advance({ id }, { steps, step, paused, bakeSecondsLeft }, all) {
  const last = all || step === steps.length;
  dialog({
    title: last ? t("Publish this for everyone?") : t("Go on to {step}?", { step: steps[step] }),
    content: [
      paused && callout("warn", serverText(paused)),
      Boolean(bakeSecondsLeft) && h("p", {}, t("This step has not had its bake time yet.")),
      h(
        "p",
        {},
        last ? t("After that no check watches it, and undoing it is a rollback.") : t("You can still abort it afterwards."),
      ),
    ],
    confirm: last ? t("Publish") : t("Advance"),
    // The step makes this an advance from what the screen shows, and from nothing later.
    submit: () => act(id, "advance", { query: { all, from: step } }),
  });
}

/**
 * Aborting asks nothing, since it only gives back the published values, and seconds may count.
 * @param {Api.Import} imp
 * @param {Api.Rollout} rollout
 */
export function rolloutButtons(imp, rollout) {
  const mayAdvance = imp.namespaces.every((name) => can("propose", name) || can("approve", name));
  const isLast = rollout.step === rollout.steps.length;
  return [
    imp.namespaces.some((name) => can("propose", name)) && button(t("Abort"), () => act(imp.id, "cancel"), "danger abort"),
    mayAdvance && !isLast && button(t("Publish for everyone"), () => advance(imp, rollout, true), "quiet"),
    mayAdvance && button(isLast ? t("Publish for everyone") : t("Advance"), () => advance(imp, rollout, false)),
  ];
}
