import { FirnError } from './errors.js';

/** For Drizzle's `customType`: a BIGINT whose values are strings, so that rows go into JSON whole. */
export const idType = {
  dataType: (): string => 'bigint',
  fromDriver(value: unknown): string {
    if (typeof value === 'number' && !Number.isSafeInteger(value)) {
      throw new FirnError('invalid_argument',
        "an id was rounded on its way from the database: use a join in place of a query's `with`, "
        + "and set mysql2's supportBigNumbers");
    }
    return String(value);
  },
};
