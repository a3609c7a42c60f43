// firn's texts beside other people's implementations: ulid, typeid-js, and the FF1 of @noble/ciphers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';
import { test } from 'node:test';
import { URL } from 'node:url';

const require = createRequire(new URL('../../web/', import.meta.url));
const { FF1 } = require('@noble/ciphers/ff1');
const { hexToBytes, utf8ToBytes } = require('@noble/ciphers/utils');
const { TypeID, typeid } = require('typeid-js');
const { decodeTime, isValid, ulid, ulidToUUID } = require('ulid');

function firn(line, input = []) {
  const options = { input: input.join('\n'), encoding: 'utf8' };
  return execFileSync(process.env.PAGES_COMMAND, line.split(' '), options).trimEnd().split('\n');
}

const many = (make) => Array.from({ length: 500 }, make);

test('ulid reads what firn makes', () => {
  const before = Date.now();
  const made = firn('uuid -n 500 --format ulid');
  const after = Date.now();
  assert.deepEqual(made, [...new Set(made)].sort());
  assert.ok(made.every((text) => isValid(text) && decodeTime(text) >= before));
  assert.ok(decodeTime(made.at(-1)) <= after);
  assert.deepEqual(firn('convert --to uuid', made), made.map((text) => ulidToUUID(text).toLowerCase()));
});

test('firn reads what ulid makes, in either case', () => {
  const made = many((_, i) => ulid(1469918176385 + i * 1e9));
  const uuids = made.map((text) => ulidToUUID(text).toLowerCase());
  assert.deepEqual(firn('convert --to uuid', made), uuids);
  assert.deepEqual(firn('convert --to ulid', made.map((text) => text.toLowerCase())), made);
  assert.deepEqual(firn('convert --to ulid', uuids), made);
});

test('typeid-js reads what firn makes', () => {
  const made = firn('uuid -n 500 --format typeid --prefix sales_order');
  assert.deepEqual(made, [...new Set(made)].sort());
  const uuids = made.map((text) => TypeID.fromString(text, 'sales_order').toUUID());
  assert.deepEqual(firn('convert --to uuid', made), uuids);
});

test('firn reads what typeid-js makes', () => {
  const made = many(() => typeid('user'));
  const [texts, uuids] = [made.map(String), made.map((id) => id.toUUID())];
  assert.deepEqual(firn('convert --to uuid --prefix user', texts), uuids);
  assert.deepEqual(firn('convert --to typeid --prefix user', uuids), texts);
});

// The construction as docs/public-ids.md states it.
function publicId(key, prefix, id) {
  const hide = (tweak, number) => {
    const digits = [...number.toString(32).padStart(16, '0')].map((digit) => parseInt(digit, 32));
    return FF1(32, hexToBytes(key), utf8ToBytes(tweak)).encrypt(digits);
  };
  const digits = [...hide('', 0n).slice(0, 2), ...hide(prefix, id)];
  return `${prefix}_${digits.map((digit) => '0123456789abcdefghjkmnpqrstvwxyz'[digit]).join('')}`;
}

test('another FF1 gives the shared vectors', () => {
  const file = readFileSync(new URL('../vectors/public_ids.tsv', import.meta.url), 'utf8');
  const rows = file.split('\n').filter((row) => row && !row.startsWith('#'));
  assert.ok(rows.length > 20);
  for (const [key, prefix, id, text] of rows.map((row) => row.split('\t'))) {
    assert.equal(text, publicId(key, prefix, BigInt(id)));
  }
});
