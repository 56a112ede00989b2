// Texts of many lines: how two differ, and an editor that numbers them.
import { hunks } from "../lib/diff.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { exactly } from "./values.js";

/** How many lines are shown on each side of a difference. */
const CONTEXT = 2;

/**
 * The lines that differ, each with its number, among a few that do not.
 * @param {string} before
 * @param {string} after
 */
export function lineDiff(before, after) {
  const [old, fresh] = [before, after].map((text) => (text ? text.split("\n") : []));
  /** @type {HTMLElement[]} */
  const rows = [];
  /** @type {(lines: string[], from: number, to: number, style?: string, sign?: string) => void} */
  const show = (lines, from, to, style = "", sign = "") => {
    for (const [i, line] of lines.slice(from, to).entries()) {
      const indent = line.search(/[^ ]|$/);
      const text = h("span", "value", line.slice(0, indent), exactly(line, indent, line.length));
      rows.push(h("div", style, h("span", "number", String(from + i + 1)), h("span", "sign", sign), text));
    }
  };
  /** @type {(from: number, to: number) => void} */
  const alike = (from, to) => {
    const [head, tail] = [rows.length > 0 ? CONTEXT : 0, to < fresh.length ? CONTEXT : 0];
    const n = to - from - head - tail;
    if (n <= 1) return show(fresh, from, to);
    show(fresh, from, from + head);
    rows.push(h("small", {}, t("{n} lines are unchanged", { n })));
    show(fresh, to - tail, to);
  };
  let at = 0;
  for (const { from, to, otherFrom, otherTo } of hunks(fresh, old)) {
    alike(at, from);
    show(old, otherFrom, otherTo, "old", "−");
    show(fresh, from, to, "new", "+");
    at = to;
  }
  alike(at, fresh.length);
  return h("div", "lines", rows);
}

/**
 * Gives a text area line numbers, and takes the person to the line that a fault names.
 * @param {HTMLTextAreaElement} area
 */
export function numbered(area) {
  const gutter = h("div", { class: "gutter", "aria-hidden": "true" });
  const draw = (faulty = 0) => {
    const numbers = area.value.split("\n").map((_, i) => `${i + 1}\n`);
    if (faulty)
      fill(gutter, numbers.slice(0, faulty - 1).join(""), h("mark", {}, numbers[faulty - 1]), numbers.slice(faulty).join(""));
    else fill(gutter, numbers.join(""));
    gutter.scrollTop = area.scrollTop;
  };
  area.wrap = "off";
  area.addEventListener("scroll", () => (gutter.scrollTop = area.scrollTop));
  for (const type of ["input", "change"]) area.addEventListener(type, () => draw());
  area.addEventListener("fault", (event) => {
    const lines = area.value.split("\n");
    const line = Math.min(Number(/** @type {CustomEvent<Api.Detail>} */ (event).detail.params?.line), lines.length);
    if (!line) return;
    const end = lines.slice(0, line).join("\n").length;
    area.setSelectionRange(end, end);
    area.scrollTop = (line - 4) * parseFloat(getComputedStyle(area).lineHeight);
    draw(line);
  });
  draw();
  return h("div", "editor", gutter, area);
}
