// The server words its messages in the person's language. This only puts their advice in the console's own terms.
import { dateTime, t } from "./i18n.js";

/** @param {string} flag */
function optionName(flag) {
  /** @type {Record<string, string>} */
  const names = {
    encoding: t("Encoding"),
    sheet: t("Sheet"),
    app: t("App"),
    env: t("Env"),
    format: t("Format"),
    profiles: t("Spring profiles"),
    force: t("Overwrite later changes"),
    prune: t("Delete keys that the file lacks"),
    partial: t("Leave out what cannot be restored"),
    reveal: t("Include secrets"),
    "max-rows": t("Row limit"),
  };
  return names[flag];
}

/** A last clause that names a command, such as "; `sluice get` lists the namespaces". */
const COMMAND = /[;,；，][^;,；，"]*(`sluice \w+`|[:：] ?sluice \w+)[^;；"]*$/;

/** A flag, perhaps after the API's name for the same option. A quoted text is the person's own, and matches first. */
const FLAG = /"(?:[^"\\]|\\.)*"(?!: true)|(?:"reveal": true|maxRows) \(--([a-z-]+)\)|(?<![\w-])--([a-z-]+)/g;

/** A time as the server writes it, unless it is within a quoted text. */
const TIME = /"(?:[^"\\]|\\.)*"|(?<!such as )(?<!例如 )(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))/g;

/** A message may start with a name, whose case matters, so only these words are given a capital. */
const FIRST_WORD =
  /^(the|this|these|import|task|a|an|it|no|none|nothing|there|must|may|more|is|only|to|rows|unknown|hidden|sheet|secrets|cancelled|rejected)\b/;

/**
 * A message of the server's, with each flag of the command line named as the console's option, and each time as a local one.
 * @param {string} message
 */
export function serverText(message) {
  return message
    .replace(COMMAND, "")
    .replace(FLAG, (match, bracketed, bare) => {
      const name = optionName(bracketed ?? bare);
      return name ? t("the “{name}” option", { name }) : match;
    })
    .replace(TIME, (match, time) => (time ? dateTime(time, true) : match))
    .replace(FIRST_WORD, (word) => word[0].toUpperCase() + word.slice(1));
}

/** @param {string} field */
export function columnName(field) {
  /** @type {Record<string, string>} */
  const names = {
    app: t("App"),
    env: t("Env"),
    key: t("Key"),
    value: t("Value"),
    description: t("Description"),
    hotReload: t("Hot reload"),
    secret: t("Secret"),
    action: t("Action"),
    dependsOn: t("Depends on"),
    version: t("Version"),
  };
  return names[field] ?? field;
}

/**
 * An effect names keys and values, so none of it is taken for a flag or a command.
 * @param {Api.Effect} effect
 */
export function effectText({ message }) {
  return message.charAt(0).toUpperCase() + message.slice(1);
}

/** @param {string} action */
export function grantName(action) {
  /** @type {Record<string, string>} */
  const names = {
    read: t("Read"),
    propose: t("Propose"),
    write: t("Write"),
    approve: t("Approve"),
    reveal: t("Reveal secrets"),
    audit: t("Audit"),
  };
  return names[action] ?? action;
}
