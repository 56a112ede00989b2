import { call } from "./api.js";
import { language } from "./i18n.js";

/** @param {Api.Titled} titled a report, or one of its fields or filters */
export function titleOf({ title, titleZh }) {
  return (language === "zh" && titleZh) || title;
}

/**
 * The reports that the principal may export.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.Report[]>}
 */
export async function reports(signal) {
  return (await call("GET", "/reports", { query: { limit: 1000 }, signal })).items;
}

/** @param {string} code */
export async function reportTitle(code) {
  const report = (await reports()).find((r) => r.code === code);
  return report ? titleOf(report) : code;
}
