// What the views of one namespace have in common.
import { t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { SHARED_APP } from "../lib/namespaces.js";
import { can } from "../lib/session.js";
import { heading, tabs } from "../ui/controls.js";
import { badge, nameOf } from "../ui/status.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @param {Api.Name & {retired?: boolean}} name
 * @param {Child} [actions]
 */
export function namespaceFrame(name, actions) {
  /** @type {[string, string][]} */
  const views = [
    [t("Keys"), links.namespace(name)],
    [t("With its layers"), links.tab(name, "layers")],
  ];
  if (name.app !== SHARED_APP && can("read", { ...name, env: "base" })) views.push([t("Shared sets"), links.tab(name, "sets")]);
  views.push([t("Instances"), links.tab(name, "instances")]);
  if (can("audit", name)) views.push([t("Access"), links.tab(name, "access")]);
  const retired = name.retired && badge("plain", t("Retired"));
  return [heading(nameOf(name), { trail: [[t("Configuration"), links.namespaces]], badge: retired, actions }), tabs(views)];
}

/**
 * The way back from a screen that is about a part of a namespace.
 * @param {Api.Name} name
 * @returns {[string, string][]}
 */
export function trailTo(name) {
  return [
    [t("Configuration"), links.namespaces],
    [nameOf(name), links.namespace(name)],
  ];
}
