// What a person has typed into a form and not sent. It outlives the form, so that Escape, Back, a change of
// language or a lapsed session loses nothing. It is kept in memory, because it may hold a secret.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */
/** @typedef {Record<string, string | boolean>} Draft the controls that differ from how the form began */

const KEY = "sluice.drafts";

/** @type {{owner?: string, drafts: Record<string, Draft>, secret: string[]}} */
let kept = JSON.parse(sessionStorage.getItem(KEY) ?? '{"drafts": {}, "secret": []}');
sessionStorage.removeItem(KEY);

/**
 * Drops the drafts if someone else has signed in.
 * @param {string} name
 */
export function ownDrafts(name) {
  if (kept.owner !== name) kept = { owner: name, drafts: {}, secret: [] };
}

/** Carries the drafts over a visit to the sign-in provider's page, without the fields that may hold secrets. */
export function packDrafts() {
  const open = (/** @type {Draft} */ draft) => Object.entries(draft).filter(([name]) => !kept.secret.includes(name));
  const drafts = Object.entries(kept.drafts).map(([name, draft]) => [name, Object.fromEntries(open(draft))]);
  sessionStorage.setItem(KEY, JSON.stringify({ ...kept, drafts: Object.fromEntries(drafts) }));
}

/** @param {Control} control */
function isTick(control) {
  return control.type === "checkbox" || control.type === "radio";
}

/** @param {HTMLFormElement} form */
function controlsOf(form) {
  const all = /** @type {Control[]} */ ([...form.querySelectorAll("[name]:not([type=file], .list *)")]);
  return new Map(all.map((control) => [isTick(control) ? `${control.name}=${control.value}` : control.name, control]));
}

/** @param {Control} control */
function stateOf(control) {
  return control instanceof HTMLInputElement && isTick(control) ? control.checked : control.value;
}

/**
 * Replaces a form's draft, or with undefined drops it.
 * @param {string} name
 * @param {Draft | undefined} draft
 */
export function setDraft(name, draft) {
  if (draft && Object.keys(draft).length > 0) kept.drafts[name] = draft;
  else delete kept.drafts[name];
}

/** @param {string} name */
export function draftOf(name) {
  return kept.drafts[name];
}

/** @type {Map<string, string>} */
const tags = new Map();

/**
 * Stands in a draft's name for what its form was opened with, which may be long or secret.
 * @param {unknown} subject
 */
export function tagOf(subject) {
  const text = JSON.stringify(subject);
  if (!tags.has(text)) tags.set(text, crypto.getRandomValues(new Uint32Array(2)).join("-"));
  return tags.get(text);
}

/**
 * The version that a form's draft was typed over. If it has no draft, that is the given one from now on.
 * @param {string} name
 * @param {number} version
 */
export function baseOf(name, version) {
  if (!draftOf(name)) setDraft(`base of ${name}`, { version: String(version) });
  return Number(draftOf(`base of ${name}`)?.version ?? version);
}

/**
 * Fills a form in from its draft, and keeps the draft up to date from then on. It returns whether there was one.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function keepDraft(form, name) {
  const controls = controlsOf(form);
  const began = new Map([...controls].map(([id, control]) => [id, stateOf(control)]));
  const draft = draftOf(name);
  for (const [id, control] of controls) {
    if (control.hasAttribute("data-secret") && !kept.secret.includes(id)) kept.secret.push(id);
    if (!draft || !(id in draft)) continue;
    Object.assign(control, typeof draft[id] === "boolean" ? { checked: draft[id] } : { value: draft[id] });
    control.closest("details")?.setAttribute("open", "");
    control.dispatchEvent(new Event("change"));
  }
  const save = () => {
    const states = [...controls].map(([id, control]) => /** @type {const} */ ([id, stateOf(control)]));
    setDraft(name, Object.fromEntries(states.filter(([id, state]) => state !== began.get(id))));
  };
  for (const type of ["input", "change"]) form.addEventListener(type, save, { capture: true });
  return Boolean(draft);
}
