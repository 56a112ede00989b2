/** @type {"en" | "zh"} */
export let language = "en";

/** @type {Record<string, string>} */
let texts = {};
let locale = "en";

/**
 * If the translations cannot be had, the screens are in English.
 * @param {string} wanted
 */
async function use(wanted) {
  const chinese = wanted.startsWith("zh");
  const load = () => fetch(new URL("../zh/screens.json", import.meta.url)).then((response) => response.json());
  texts = chinese ? await load().catch(() => ({})) : {};
  language = chinese ? "zh" : "en";
  locale = chinese ? "zh-CN" : navigator.language.startsWith("en") ? navigator.language : "en";
  document.documentElement.lang = locale;
}

await use(localStorage.getItem("sluice.language") ?? navigator.language);

/** The page is not loaded again, so a chosen file and an upload under way are kept. The caller draws the screen afresh. */
export function switchLanguage() {
  const other = language === "zh" ? "en" : "zh";
  localStorage.setItem("sluice.language", other);
  return use(other);
}

/**
 * Translates an English text, which must be a literal so that the catalog's test can find it.
 * "singular|plural" chooses by the value named n.
 * @param {string} english
 * @param {Record<string, string | number>} [values]
 */
export function t(english, values = {}) {
  const forms = (texts[english] ?? english).split("|");
  return forms[values.n === 1 ? 0 : forms.length - 1].replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name] ?? "";
    return typeof value === "number" ? number(value) : value;
  });
}

/** @param {string[]} each */
export function sentences(...each) {
  return each.filter(Boolean).join(language === "zh" ? "" : " ");
}

/** @param {number} n */
export function number(n) {
  return n.toLocaleString(locale);
}

/**
 * @param {string} iso
 * @param {boolean} [exact] whether to show seconds
 */
export function dateTime(iso, exact) {
  return new Date(iso).toLocaleString(locale, { dateStyle: "medium", timeStyle: exact ? "medium" : "short" });
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${number(Math.round(bytes / 1024))} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

/**
 * A moment as a datetime-local control holds it: in the browser's time zone, to the second.
 * @param {Date} date
 */
export function localTime(date) {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
