// What the views of one namespace have in common.
import { t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { heading, tabs } from "../ui/controls.js";
import { nameOf } from "../ui/status.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @param {Api.Name} name
 * @param {Child} [actions]
 */
export function namespaceFrame(name, actions) {
  return [
    heading(nameOf(name), { trail: [[t("Configuration"), links.namespaces]], actions }),
    tabs([
      [t("Keys"), links.namespace(name)],
      [t("With its layers"), links.tab(name, "layers")],
      [t("Instances"), links.tab(name, "instances")],
    ]),
  ];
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
