/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
function present(children) {
  return children.flatMap((child) => (Array.isArray(child) ? present(child) : child || []));
}

/**
 * Builds an element. A string child is always text, never markup; an empty or false one is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] a string is the class, and a function listens to the event after "on"
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/**
 * Replaces an element's content. If the keyboard's focus was inside, it goes to the same control in the
 * new content, or else to the element, so that a refresh never sends a person back to the top of the page.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const twins = () => [...parent.querySelectorAll("a, button, input, select")].filter((e) => identity(e) === identity(focused));
  const inside = parent.contains(focused);
  const place = inside && focused ? twins().indexOf(focused) : -1;
  parent.replaceChildren(...present(children));
  if (!inside) return;
  const twin = twins()[place];
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
  if (!parent.contains(document.activeElement)) {
    parent.tabIndex = -1;
    parent.focus({ preventScroll: true });
  }
}

/** @param {Element | null} control */
function identity(control) {
  const row = control?.closest("[data-key]")?.getAttribute("data-key");
  return control && [row, control.tagName, control.getAttribute("href"), control.ariaLabel, control.textContent].join();
}

/**
 * Like fill, but it keeps every row and cell that has not changed. A click that has begun on a button then ends
 * on the same one, and the focus stays in its row. Rows are told apart by data-key.
 * @param {Element} parent
 * @param {Child[]} children elements
 */
export function update(parent, ...children) {
  const keyOf = (/** @type {Element} */ e, /** @type {number} */ place) => `${e.tagName} ${e.getAttribute("data-key") ?? place}`;
  const old = new Map([...parent.children].map((element, place) => [keyOf(element, place), element]));
  const kept = /** @type {Element[]} */ (present(children)).map((fresh, place) => {
    const same = old.get(keyOf(fresh, place));
    if (same?.isEqualNode(fresh)) return same;
    if (!same?.matches("table, tbody, tr")) return fresh;
    update(same, [...fresh.children]);
    return same;
  });
  const hadFocus = parent.contains(document.activeElement);
  for (const element of old.values()) if (!kept.includes(element)) element.remove();
  kept.forEach((element, place) => parent.children[place] === element || parent.insertBefore(element, parent.children[place]));
  if (hadFocus && !parent.contains(document.activeElement) && parent instanceof HTMLElement) {
    parent.tabIndex = -1;
    parent.focus({ preventScroll: true });
  }
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
