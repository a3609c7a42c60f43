// firn for Node. It follows the claims protocol in firn's manual, where the invariants I1 to I6 are
// stated. One CommonJS build serves `import` too, so a program never holds two copies of a class.
import { Generator } from './generator.js';

export const connect = Generator.connect;
export const lazy = Generator.lazy;

export { idType } from './drizzle.js';
export { Generator, type Status } from './generator.js';
export { type ErrorCode, FirnError } from './errors.js';
export { decode, type Decoded, type Field, type Layout } from './layout.js';
export { type Ids, inMemory } from './memory.js';
export type { Options } from './settings.js';
