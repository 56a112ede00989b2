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
  return control && [control.tagName, control.getAttribute("href"), control.ariaLabel, control.textContent].join();
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
