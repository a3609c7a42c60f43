// Chapters 2 and 3: one incident, first with a classic generator and then beside firn.
import { byId, element, show } from '../shared/dom.js';
import { choices, onlyOne, stepper } from './controls.js';
import { counted, timeOfDay } from './format.js';
import { TELLINGS } from './story_words.js';
import { issuesIn, letter, nameOf, timeline, workersIn } from './timeline.js';
import { choose, chosen, chosenIndex } from './view.js';
/** @import { Moment, Process, Story } from './types.js' */
/** @import { Step } from './story_words.js' */

const MS_PER_MOMENT = 90;
const DESIGNS = { classic: 'The usual design', firn: 'firn' };

/** @param {Moment[]} moments @param {Step} step */
const indexOf = (moments, step) => moments.findIndex((moment) => moment.time === step.time);

/** @param {Process | undefined} process */
function describeState(process) {
  if (!process) return 'not started';
  if (process.state === 'down') return 'crashed';
  if (process.state === 'starting') return 'starting';
  const doing = process.ids.length > 0 ? 'issuing' : 'not issuing';
  return process.state === 'cut off' ? `cut off, ${doing}` : doing;
}

/** @param {Moment[]} moments @param {number} index */
function processList(moments, index) {
  return element('ol', 'processes', ...moments[moments.length - 1].processes.map((_, i) => {
    const process = moments[index].processes[i];
    const id = process?.ids.at(-1);
    return element('li', '', letter(i), describeState(process), element('code', id?.repeated ? 'bad' : '', id?.value ?? ''));
  }));
}

/** @param {Moment[]} moments @param {'classic' | 'firn'} design @param {Step} step */
function wordsFor(moments, design, step) {
  const { records } = moments[indexOf(moments, step)];
  return design === 'classic' ? step.classic
    : step.firn((worker) => timeOfDay(records.find((record) => record.worker === worker)?.ceiling ?? 0));
}

/** The first id that came twice, taken apart. @param {Moment[]} moments @param {number} index @param {string} cause */
function drawEvidence(moments, index, cause) {
  const issues = issuesIn(moments.slice(0, index + 1));
  const again = issues.find(({ id }) => id.repeated);
  const both = [issues.find(({ id }) => id.value === again?.id.value), again];
  const origin = moments[0].processes[0].clock;
  /** @param {string} name @param {string} field @param {(issue: (typeof issues)[0]) => Node | string} read */
  const row = (name, field, read) => element('tr', '', element('th', field, name),
    ...both.map((issue) => element('td', '', issue ? read(issue) : '–')));

  show('evidence',
    element('h3', '', 'The first id that came twice'),
    element('code', again ? 'bad' : 'soft', again?.id.value ?? 'none yet'),
    element('table', '',
      element('tr', '', element('td', ''), element('th', '', 'first'), element('th', '', 'again')),
      row('issued by', '', ({ process }) => `process ${nameOf(process)}`),
      row('the true time', '', ({ time }) => timeOfDay(origin + time, 3)),
      row('its clock', '', ({ clock }) => timeOfDay(clock, 3)),
      row('id’s time', 'time', ({ id }) => timeOfDay(id.time, 3)),
      row('id’s worker', 'worker', ({ id }) => String(id.worker)),
      row('id’s sequence', 'sequence', ({ id }) => String(id.sequence))),
    element('p', again ? 'verdict' : 'verdict unseen', element('b', '', 'The cause. '), cause));
}

/** @param {'twice' | 'why'} chapter @param {('classic' | 'firn')[]} designs @param {Record<string, Story>} stories */
function startChapter(chapter, designs, stories) {
  const names = Object.keys(stories);
  const incident = () => chosen(chapter, names);
  /** @param {string} name @param {number} step */
  const go = (name, step) => choose({ at: chapter, [chapter]: name, [`${chapter}-step`]: step + 1 });
  const markIncident = choices(byId(`${chapter}-incidents`),
    Object.fromEntries(names.map((name) => [name, TELLINGS[name].title])), (name) => go(name, 0));
  const showPlace = stepper(byId(`${chapter}-stepper`), (step) => {
    if (step < TELLINGS[incident()].steps.length) go(incident(), step);
    else go(names[(names.indexOf(incident()) + 1) % names.length], 0);
  });
  for (const design of designs) {
    byId(`${chapter}-${design}`).append(...[['h3', 'title'], ['div', 'words'], ['div', 'timeline'], ['div', 'processes']].map(([tag, part]) =>
      Object.assign(element(tag, part === 'words' ? 'stack' : ''), { id: `${chapter}-${design}-${part}` })));
    byId(`${chapter}-${design}-words`).setAttribute('aria-live', 'polite');
  }

  let drawn = { name: '', index: 0 };
  let timer = 0;
  /** Going forward, the moments in between pass one by one. @param {string} name @param {number} goal */
  const playTo = (name, goal) => {
    const passes = name === drawn.name && drawn.index < goal && !matchMedia('(prefers-reduced-motion: reduce)').matches;
    const index = passes ? drawn.index + 1 : goal;
    drawn = { name, index };
    const workers = workersIn(designs.flatMap((design) => stories[name][design]));
    for (const design of designs) {
      const moments = stories[name][design];
      const repeats = issuesIn(moments.slice(0, index + 1)).filter(({ id }) => id.repeated).length;
      show(`${chapter}-${design}-title`, DESIGNS[design], element('span', repeats > 0 ? 'bad' : 'good', counted(repeats, 'duplicate')));
      show(`${chapter}-${design}-timeline`, timeline(moments, index, TELLINGS[name].span, workers));
      show(`${chapter}-${design}-processes`, processList(moments, index));
    }
    if (chapter === 'twice') drawEvidence(stories[name].classic, index, TELLINGS[name].cause);
    clearTimeout(timer);
    if (index < goal) timer = setTimeout(() => playTo(name, goal), MS_PER_MOMENT);
  };

  return () => {
    const name = incident();
    const { steps } = TELLINGS[name];
    const story = stories[name];
    const step = chosenIndex(`${chapter}-step`, steps.length);
    markIncident(name);
    showPlace(step, steps.length, step + 1 < steps.length ? 'What happens next?' : 'See the other incident');
    show(`${chapter}-event`, ...onlyOne(steps.map(({ time, event }) =>
      element('p', '', element('time', '', timeOfDay(story.firn[0].processes[0].clock + time)), ' ', event)), step));
    for (const design of designs) {
      show(`${chapter}-${design}-words`, ...onlyOne(steps.map((each) => element('p', '', wordsFor(story[design], design, each))), step));
    }
    playTo(name, indexOf(story.firn, steps[step]));
  };
}

/** @param {Record<string, Story>} stories */
export const startStories = (stories) =>
  [startChapter('twice', ['classic'], stories), startChapter('why', ['classic', 'firn'], stories)];
