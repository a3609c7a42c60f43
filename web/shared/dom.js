// Builds elements. A string only ever goes into a page as text.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves alone what has not changed, so that a selection stays and a screen reader keeps quiet.
 * @param {string} id
 * @param {...(Node | string)} children
 */
export function show(id, ...children) {
  const fresh = element('div', '', ...children);
  if (fresh.innerHTML !== byId(id).innerHTML) byId(id).replaceChildren(...fresh.childNodes);
}
