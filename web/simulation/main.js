// The page plays back what the simulator recorded. It makes no id and decides nothing by itself.
import { byId } from '../shared/dom.js';
import { startBits } from './bits.js';
import { startRuns } from './runs.js';
import { startStories } from './stories.js';
import { followAddress } from './view.js';
/** @import { Recording } from './types.js' */

/** @type {Recording} */
const recording = JSON.parse(byId('recording').textContent ?? '');

followAddress([startBits(recording.calls), ...startStories(recording.stories), startRuns(recording)]);
