// What the server says, in the person's language and in the console's own terms.
import { catalog, interpolate, t } from "./i18n.js";

const [codes, sentences] = await Promise.all([catalog("codes"), catalog("server")]);

// Warnings and API errors have no code of their own, so they are recognised by their wording.
const patterns = Object.entries(sentences).map(([english, translation]) => ({
  shape: new RegExp(`^${english.replace(/[.*+?^$()|[\]\\]/g, "\\$&").replace(/\{(\w+)\}/g, "(?<$1>.*?)")}$`, "s"),
  translation,
}));

/**
 * The translation of a message, if the catalog has one.
 * @param {string} message
 * @returns {string | undefined}
 */
export function recognise(message) {
  for (const { shape, translation } of patterns) {
    const match = shape.exec(message);
    if (!match) continue;
    // {rest} stands for another entry.
    const rest = match.groups?.rest ? recognise(match.groups.rest) : "";
    if (rest !== undefined) return interpolate(translation, { ...match.groups, rest });
  }
  return undefined;
}

/** @type {Record<string, string>} */
const options = {
  encoding: "Encoding",
  sheet: "Sheet",
  app: "App",
  env: "Env",
  format: "Format",
  profiles: "Spring profiles",
  force: "Overwrite later changes",
};

/**
 * Drops the advice that is meant for the command line. It leaves alone the value that a conflict quotes.
 * @param {string} message
 */
function plainEnglish(message) {
  const text = message
    .replace(/; `sluice \w+` lists .*$|, or run: sluice .*$/, "")
    .replace(/"reveal": true \(--reveal\)/, "“Reveal masked fields”")
    .replace(/^(the export has too many rows)\s+\w+:/, "$1:")
    .replace("maxRows (--max-rows)", "the row limit")
    .replace(/run: sluice retry .*$/, "retry")
    .replace(
      /(?<=\s|^)--(encoding|sheet|app|env|format|profiles|force)\b(?!.*" at )/g,
      (_, flag) => `the “${options[flag]}” option`,
    );
  return text.replace(
    /^(the|this|import|task|a|an|it|no|nothing|there|must|may|is|only|to|rows|unknown|hidden|sheet|secrets|cancelled)\b/,
    capital,
  );
}

/** @param {string} word */
function capital(word) {
  return word[0].toUpperCase() + word.slice(1);
}

/**
 * A warning or an error that has no code. One that the catalog lacks stays in English.
 * @param {string} message
 */
export function serverText(message) {
  return recognise(message) ?? plainEnglish(message);
}

/**
 * A row's error, or a fault in a request.
 * @param {Api.Detail} fault
 */
export function faultText({ code, field, message, params = {} }) {
  const translation = code && codes[code];
  if (!translation) return serverText(message.replace(/^(hotReload|secret)(?= must)/, columnName));
  /** @type {Record<string, string>} */
  const words = { ...params, field: columnName(field) };
  if (params.unit) words.unit = params.unit === "bytes" ? t("bytes") : t("characters");
  if (params.sheet) words.sheet = t("sheet “{name}”, ", { name: params.sheet });
  if (code === "rule_type") words.want = typeName(params.want);
  return recognise(message) ?? interpolate(translation, words);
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

/** @param {string} type */
function typeName(type) {
  /** @type {Record<string, string>} */
  const names = {
    int: t("a whole number"),
    number: t("a number"),
    duration: t("a duration such as 500ms, 30s or 1h30m"),
    bool: t("true or false"),
    json: t("valid JSON"),
    url: t("a URL with a scheme and a host"),
  };
  return names[type] ?? type;
}
