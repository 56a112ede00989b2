// Choosing a file. Nothing here publishes: every upload is a preview.
import { call, download, path, queryString, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { size, t } from "../lib/i18n.js";
import { links } from "../lib/links.js";
import { can, me } from "../lib/session.js";
import { showImport } from "../lib/watch.js";
import { button, choice, heading, select } from "../ui/controls.js";
import { callout, empty, notice, progressBar } from "../ui/feedback.js";
import { fault, field, form, remarkField, text } from "../ui/forms.js";

/** @import {Visit} from "../lib/links.js" */

const MAX_BYTES = 256 << 20;
const EXTENSIONS = ".xlsx,.csv,.tsv,.txt,.yml,.yaml,.properties,.json,.env,.toml,.xml,.conf,.ini,.cfg,.zip";

/**
 * This tab's files, by import, so that one can be previewed again with other options.
 * @type {Map<string, File>}
 */
const sent = new Map();

/**
 * The file that is chosen and not yet sent, and by whom. A draft holds only text.
 * @type {{file?: File, by?: string}}
 */
let pending = {};

/**
 * The link that brings back an import's options and, if this tab sent it, its file.
 * @param {string} id
 * @param {boolean} [prune]
 */
export function redoLink(id, prune) {
  return links.upload + queryString({ redo: id, prune });
}

/**
 * @param {Api.Import} imp
 * @returns {Record<string, string>}
 */
function optionsOf({ options, reason = "" }) {
  return { ...Object.fromEntries(Object.entries(options).map(([name, value]) => [name, String(value)])), reason };
}

/** @param {Record<string, string>} options */
function optionFields(options) {
  const input = (/** @type {string} */ name) => h("input", { name, value: options[name], autocomplete: "off" });
  const tick = (/** @type {string} */ name) => ({ name, value: "true", checked: Boolean(options[name]) });
  /** @type {[string, string][]} */
  const encodings = [
    ["", t("Automatic (usually UTF-8)")],
    ["gb18030", t("GBK / GB18030 (Simplified Chinese)")],
    ["big5", t("Big5 (Traditional Chinese)")],
    ["shift_jis", t("Shift JIS (Japanese)")],
    ["windows-1252", t("Windows-1252 (Western)")],
    ["utf-8", "UTF-8"],
    ["utf-16le", "UTF-16 LE"],
  ];
  /** @type {[string, string][]} */
  const onExisting = [
    ["", t("Overwrite it")],
    ["skip", t("Keep the stored value")],
    ["fail", t("Fail the row")],
  ];
  /** @type {[string, string][]} */
  const formats = [
    ["", t("Automatic")],
    ["xlsx", "xlsx"],
    ["csv", "CSV / TSV"],
    ["yaml", "YAML"],
    ["properties", "properties"],
    ["json", "JSON"],
    ["toml", "TOML"],
    ["env", ".env"],
    ["file", t("Whole file")],
    ["spring", "Spring Cloud Config"],
    ["apollo", "Apollo"],
    ["nacos", "Nacos"],
    ["consul", "Consul"],
  ];
  const reason = remarkField("reason", t("Reason"), { value: options.reason });
  return [
    h(
      "div",
      "columns",
      field("encoding", t("Encoding"), select("encoding", encodings, options.encoding), t("For text files.")),
      field("onExisting", t("If a key already exists"), select("onExisting", onExisting, options.onExisting)),
    ),
    reason,
    h(
      "details",
      { open: ["app", "env", "sheet", "format", "profiles", "prune", "force"].some((name) => options[name]) },
      h("summary", {}, t("More options")),
      h(
        "div",
        "columns",
        field("app", t("App"), input("app"), t("For a config file, or rows that name none.")),
        field("env", t("Env"), input("env"), t("For a config file, or rows that name none.")),
        field("sheet", t("Sheet"), input("sheet"), t("Empty means every visible sheet.")),
        field("format", t("Format"), select("format", formats, options.format)),
        field("profiles", t("Spring profiles"), input("profiles"), t("Those that end a file’s name, such as dev,prod.")),
      ),
      choice("checkbox", tick("prune"), t("Delete keys that the file lacks"), t("Only in the namespaces that the file names.")),
      choice(
        "checkbox",
        tick("force"),
        t("Overwrite later changes"),
        t("Even if an item is newer than the row’s version column."),
      ),
    ),
  ];
}

/**
 * A file input that files can be dropped on.
 * @param {File | undefined} file
 */
function dropZone(file) {
  const input = h("input", { type: "file", name: "file", accept: EXTENSIONS, "aria-label": t("Choose a file") });
  const words = h("span");
  const element = h("label", "drop", input, words);
  const choose = (/** @type {File | undefined} */ chosen) => {
    file = chosen ?? file;
    pending = { file, by: me?.name };
    element.className = file ? "drop chosen" : "drop";
    fill(
      words,
      h("strong", {}, file ? file.name : t("Drop a spreadsheet or a config file here, or choose a file")),
      h(
        "small",
        {},
        file
          ? t("{size} · choose another", { size: size(file.size) })
          : t("xlsx, CSV, TSV, YAML, properties, JSON, TOML, .env, XML, or a zip of config files"),
      ),
    );
    // Otherwise choosing the same file after editing it would not count as a change.
    input.value = "";
  };
  input.onchange = () => choose(input.files?.[0]);
  element.ondragover = () => element.classList.add("over");
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = (event) => choose(event.dataTransfer?.files[0]);
  choose(file);
  return { element, file: () => file };
}

/** @param {File | undefined} file */
async function sendable(file) {
  if (!file) throw fault("file", t("Choose a file first."));
  if (file.size > MAX_BYTES) throw fault("file", t("The file is larger than 256 MiB. Split it into several files."));
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(fault("file", t("The file has changed or moved since you chose it. Choose it again."))));
  return file;
}

/**
 * An upload goes on if the person leaves the screen, and they are told so. Closing the tab would end it, so the browser asks first.
 * @template T
 * @param {Promise<T>} sending
 * @param {File} file
 * @param {AbortSignal} leaving
 */
function guard(sending, file, leaving) {
  const ended = new AbortController();
  const { signal } = ended;
  const say = () =>
    notice(t("{name} is still being uploaded. A notice tells you when its preview is ready.", { name: file.name }), {
      tone: "info",
    });
  leaving.addEventListener("abort", say, { signal });
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
  return sending.finally(() => ended.abort());
}

/** @param {string} id */
async function discardIfPreview(id) {
  if ((await call("GET", path`/imports/${id}`)).status === "PREVIEWED") await call("POST", path`/imports/${id}/cancel`);
}

/** @param {Visit} visit */
export async function uploadScreen({ query, signal }) {
  if (!can("propose")) return empty(t("This token may not import"), t("Ask an administrator for access."));
  /** @type {Api.Import | undefined} */
  const redo = query.redo ? await call("GET", path`/imports/${query.redo}`, { signal }) : undefined;
  const own = pending.by === me?.name ? pending.file : undefined;
  const zone = dropZone(redo ? sent.get(redo.id) : own);
  const status = h("div", "grow");

  /** @param {FormData} values */
  async function submit(values) {
    const file = await sendable(zone.file());
    values.delete("file");
    const options = Object.fromEntries([...values.keys()].map((name) => [name, text(values, name).trim()]));
    const bar = progressBar(0, t("Uploading"));
    fill(status, bar);
    // A partial preview shows the valid rows' changes beside the errors. Applying it says again which is meant.
    const sending = upload(file, { ...options, dryRun: true, partial: true }, (percent) => (bar.value = percent));
    const accepted = guard(sending, file, signal).then((imp) => {
      sent.set(imp.id, file);
      // The preview that this one replaces would otherwise wait until it expired.
      if (redo?.status === "PREVIEWED" && redo.operator === me?.name) discardIfPreview(redo.id).catch(() => undefined);
      if (pending.file === file) pending = {};
      return imp;
    });
    await showImport(accepted).finally(() => fill(status));
  }

  const content = [
    redo &&
      !zone.file() &&
      callout("info", t("These are the options that {name} had. Choose the file again.", { name: redo.fileName ?? "" })),
    h("div", { class: "field", "data-field": "file" }, zone.element, h("div", { class: "fault", role: "alert" })),
    optionFields(redo ? { ...optionsOf(redo), ...(query.prune && { prune: "true" }) } : {}),
  ];
  const actions = [status, h("button", "primary", t("Preview changes"))];
  return h(
    "div",
    "narrow",
    heading(t("Import a spreadsheet or config files"), {
      trail: [[t("Changes"), links.imports]],
      about: t("You see every change first. Nothing is published until you apply it."),
      actions: button(t("Download the template"), () => download("/template", "sluice-template.xlsx")),
    }),
    h("section", "card padded", form({ content, actions, submit, draft: location.hash })),
  );
}
