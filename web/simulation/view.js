// What the reader is looking at. It lives in the address, so that a link or a reload keeps it.

const view = new URLSearchParams();
/** @type {(() => void)[]} */
let chapters = [];

/**
 * The value of `key`, if it is one of `allowed`.
 * @param {string} key @param {string[]} allowed @param {string} [usual]
 */
export function chosen(key, allowed, usual = allowed[0]) {
  const value = view.get(key) ?? '';
  return allowed.includes(value) ? value : usual;
}

/** The address counts from 1, and this from 0. @param {string} key @param {number} count */
export function chosenIndex(key, count) {
  const index = Number(view.get(key)) - 1;
  return Number.isInteger(index) && index >= 0 && index < count ? index : 0;
}

/** @param {Record<string, string | number>} changes `at` names the chapter that a link opens at. */
export function choose(changes) {
  for (const [key, value] of Object.entries(changes)) view.set(key, String(value));
  for (const draw of chapters) draw();
  if (view.size > 0) history.replaceState(null, '', `#${view}`);
}

/** @param {(() => void)[]} drawers Each draws one chapter from the view. */
export function followAddress(drawers) {
  chapters = drawers;
  const read = () => {
    const hash = location.hash.slice(1);
    // A plain link to a chapter leaves the rest as it is.
    const isPlain = /^\w+$/.test(hash);
    const asked = new URLSearchParams(isPlain ? { at: hash } : hash);
    if (!isPlain) for (const key of [...view.keys()]) view.delete(key);
    choose(Object.fromEntries(asked));
    const section = [...document.querySelectorAll('section')].find((each) => each.id === asked.get('at'));
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
  };
  addEventListener('hashchange', read);
  read();
}
