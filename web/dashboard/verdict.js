// The top of the page: is anything wrong, and in which namespace?
import { byId, element, show } from '../shared/dom.js';
import { findingsOf, worstFirst } from './findings.js';
import { badge, withCommands } from './parts.js';
import { counted } from './words.js';
/** @import { Finding, Reading, Status, Tone } from './types.js' */

const MOST_FINDINGS = 20;
const LABELS = { bad: 'Problem', warn: 'Warning', note: 'Note', good: '' };

/**
 * @param {Finding[]} findings
 * @returns {{tone: Tone, words: string}}
 */
function tally(findings) {
  const problems = findings.filter(({ tone }) => tone === 'bad').length;
  const warnings = findings.filter(({ tone }) => tone === 'warn').length;
  return {
    tone: problems ? 'bad' : warnings ? 'warn' : 'good',
    words: [problems && counted(problems, 'problem'), warnings && counted(warnings, 'warning')]
      .filter(Boolean).join(' and '),
  };
}

/**
 * @param {Finding[]} findings
 * @param {string} otherwise
 */
function tallyBadge(findings, otherwise) {
  const { tone, words } = tally(findings);
  return badge(tone, words || otherwise);
}

/**
 * @param {Tone} tone
 * @param {string} headline
 * @param {Finding[]} findings
 */
export function showHeadline(tone, headline, findings) {
  byId('verdict').className = tone;
  byId('answers').hidden = true;
  show('headline', headline);
  document.title = `${headline} · firn`;
  const items = findings.toSorted(worstFirst).slice(0, MOST_FINDINGS).map((finding) =>
    element('li', '', badge(finding.tone, LABELS[finding.tone]), element('div', '',
      element('strong', '', finding.title),
      finding.namespace ? element('span', 'soft', ` in ${finding.namespace}`) : '',
      element('p', '', ...withCommands(finding.text)))));
  if (findings.length > items.length) items.push(element('li', 'soft', `And ${findings.length - items.length} more.`));
  show('findings', ...items);
}

/**
 * @param {Status[]} statuses
 * @param {Finding[]} findings
 */
function showAnswers(statuses, findings) {
  const sequences = statuses.flatMap((status) => status.sequences).length;
  const ofSequences = findings.filter(({ about }) => about.includes('sequences'));
  show('ids-answer', tallyBadge(findings.filter(({ about }) => about.includes('ids')), 'ready'));
  show('sequences-answer', sequences === 0 ? badge('note', 'none served yet')
    : tallyBadge(ofSequences, `${sequences} of ${sequences} ready`));
  byId('answers').hidden = false;
}

/** @param {Reading[]} readings */
export function showVerdict(readings) {
  const statuses = readings.map(({ status }) => status);
  const findings = readings.flatMap(findingsOf);
  if (statuses.length === 1) findings.forEach((finding) => delete finding.namespace);
  if (statuses.some((status) => status.reload_failed)) {
    const text = 'The node goes on with its old settings and tokens. Its log says why.';
    findings.push({ tone: 'warn', about: [], title: 'The latest reload was refused', text });
  }
  const { tone, words } = tally(findings);
  showHeadline(tone, words || 'Nothing is wrong', findings);
  showAnswers(statuses, findings);
}

/**
 * Keeps the links themselves while their names stay, so that the keyboard's focus stays too.
 * @param {Reading[]} readings
 * @param {Reading} inView
 * @param {boolean} current False when the node no longer answers.
 */
export function showNamespaces(readings, inView, current) {
  const list = byId('namespaces');
  const ids = readings.map(({ status }) => `link-to-${status.namespace}`);
  if (ids.join() !== [...list.children].map(({ id }) => id).join()) {
    list.replaceChildren(...readings.map(({ status }, index) =>
      Object.assign(document.createElement('a'), { id: ids[index], href: `#/${status.namespace}` })));
  }
  list.hidden = readings.length === 1;
  readings.forEach((reading, index) => {
    byId(ids[index]).setAttribute('aria-current', String(reading === inView));
    show(ids[index], element('strong', '', reading.status.namespace), ' ',
      current ? tallyBadge(findingsOf(reading), 'ready') : badge('note', 'unknown'));
  });
}
