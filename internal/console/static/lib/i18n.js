/** @typedef {Record<string, string>} Catalog */

/** @type {"en" | "zh"} */
export const language = (localStorage.getItem("sluice.language") ?? navigator.language).startsWith("zh") ? "zh" : "en";

const locale = language === "zh" ? "zh-CN" : navigator.language.startsWith("en") ? navigator.language : "en";
document.documentElement.lang = locale;

/**
 * Loads a file of translations. If it cannot be had, the console works in English.
 * @param {string} name
 * @returns {Promise<Catalog>}
 */
export async function catalog(name) {
  if (language === "en") return {};
  return fetch(new URL(`../${language}/${name}.json`, import.meta.url))
    .then((response) => response.json())
    .catch(() => ({}));
}

const texts = await catalog("screens");

export function switchLanguage() {
  localStorage.setItem("sluice.language", language === "zh" ? "en" : "zh");
  location.reload();
}

/**
 * Translates an English text, which must be a literal so that the catalog's test can find it.
 * "singular|plural" chooses by the value named n.
 * @param {string} english
 * @param {Record<string, string | number>} [values]
 */
export function t(english, values = {}) {
  const forms = (texts[english] ?? english).split("|");
  return interpolate(forms[values.n === 1 ? 0 : forms.length - 1], values);
}

/**
 * @param {string} text
 * @param {Record<string, string | number>} values
 */
export function interpolate(text, values) {
  return text.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name] ?? "";
    return typeof value === "number" ? number(value) : value;
  });
}

/** @param {string[]} each */
export function sentences(...each) {
  return each.join(language === "zh" ? "" : " ");
}

const numbers = new Intl.NumberFormat(locale);
const times = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} n */
export function number(n) {
  return numbers.format(n);
}

/** @param {string} iso */
export function dateTime(iso) {
  return times.format(new Date(iso));
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${number(Math.round(bytes / 1024))} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}
