/** keeper.ts and all that it imports, as a text, so that a bundler needs to know of no other file. */
export const keeperSource: string;
