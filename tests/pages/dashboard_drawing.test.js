// How the dashboard draws statuses that no small test can bring about, from behind a proxy's prefix.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { DESKTOP, PHONE, assertFitsWidth, assertReadable, openPage, screenshot } from './browser.js';
import { MARKUP, NARROW, rowsOf, shows, textOf } from './dashboard_page.js';
import { fleetStatus, sequence } from './fleet_status.js';
import { listen, serve } from './programs.js';

let html;

/** Opens the page on a server that gives `node.status`, or a proxy's 502 while that is null. */
async function openWith(t, status, options) {
  html ??= await (await fetch((await serve(t)).url)).text();
  const node = { status };
  const server = await listen(t, (request, response) => {
    if (request.url === '/ids/') return response.setHeader('Content-Type', 'text/html').end(html);
    const reply = node.status && {
      '/ids/v1/namespaces': [{ name: 'default', ready: node.status.ready }],
      '/ids/v1/namespaces/default/status': node.status,
    }[request.url];
    return response.writeHead(reply ? 200 : 502).end(reply ? JSON.stringify(reply) : '<h1>Bad Gateway</h1>');
  });
  const page = await openPage(t, `http://127.0.0.1:${server.address().port}/ids/`, options);
  await page.locator('#dashboard').waitFor();
  return { page, node };
}

const withPool = (changes) => fleetStatus({ pool: { ...fleetStatus().pool, ...changes } });

test('works out rates exactly, and starts again after a restart', async (t) => {
  const served = (ids) => ({ ids, uuids: '0', sequence_numbers: '0' });
  const { page, node } = await openWith(t, fleetStatus({ served: served('9007199254740993') }));
  node.status = fleetStatus({ uptime_ms: 3_602_000, served: served('9007199254743995') });
  await shows(page, '#rate', '1,501');

  node.status = null;
  await shows(page, '#findings', /HTTP 502.*proxy/);
  node.status = fleetStatus({ uptime_ms: 500, served: served('7') });
  await shows(page, '#headline', 'Nothing is wrong');
  assert.equal(await textOf(page, '#rate'), '–');
});

test('measures claims from the time of the reading, and says how old that is', async (t) => {
  const { page } = await openWith(t, { ...withPool({ age_ms: 7_200_000 }), time: '2026-03-01T14:00:00.000Z' });
  assert.deepEqual((await rowsOf(page, '#holders'))[0], ['3', 'web-4 (this node)', '4211', '4 min 53 s']);
  assert.match(await textOf(page, '#pool-age'), /^read from the store 2 h \d min ago$/);
});

test('warns where the alert rules do, and not of a fixed number or a fence that has passed', async (t) => {
  const { page, node } = await openWith(t, withPool({ numbers: '3', size: '1', free: '0', fence: '2026-01-01T00:00:00.000Z' }));
  assert.equal(await textOf(page, '#headline'), 'Nothing is wrong');
  assert.equal(await textOf(page, '#fence'), 'passed at 2026-01-01 00:00:00 UTC');

  const day = 86_400_000;
  node.status = {
    ...withPool({ free: '511' }),
    time: '2079-08-01T00:00:00.000Z',
    sequences: [sequence('later', '9', 31 * day), sequence('soon', '9', 29 * day)],
  };
  await shows(page, '#headline', '3 warnings');
  assert.deepEqual(await page.locator('#findings strong').allTextContents(),
    ['The sequence soon is running out', 'The pool is over half taken', 'The layout is ending']);
});

test('counts an alarm against ids, sequences or both', async (t) => {
  const alarm = (name) => ({ name, message: name, since: '2026-03-01T11:59:58.000Z' });
  const alarms = [alarm('store_split'), alarm('store_in_doubt')];
  const { page } = await openWith(t, fleetStatus({
    alarms: [...alarms, alarm('worker_lost')], sequences: [{ ...sequence('orders', '9', null), alarms }],
  }));
  assert.deepEqual(await page.locator('#findings strong').allTextContents(),
    ['Store split: ids and sequences may repeat', 'Store in doubt', 'Worker lost']);
  assert.deepEqual(await page.locator('#answers dd').allTextContents(), ['1 problem and 1 warning', '2 problems']);
  assert.equal((await rowsOf(page, '#sequences'))[0][1], 'at risk of repeating');
});

test('bounds what it draws of a huge pool and many sequences, and keeps the worst in view', async (t) => {
  const sequences = [...Array.from({ length: 3000 }, (_, n) => sequence(`s${n}`, '9', null)), sequence('last', '0', 0)];
  const { page } = await openWith(t, { ...withPool({ numbers: '0-4194303', size: '4194304', free: '4194262' }), sequences });
  assert.equal(await page.locator('#pool > *').count(), 1024);
  assert.equal(await textOf(page, '#pool-detail'), 'Workers 0 to 4095: 42 held');
  const rows = await rowsOf(page, '#sequences');
  assert.deepEqual([rows.length, rows[0][0]], [100, 'last']);
});

test('keeps all names as text, even long ones on a phone', async (t) => {
  const name = MARKUP + 'x'.repeat(200);
  const status = fleetStatus({
    ready: false, problem: { code: 'store_unavailable', message: name }, host: name, store: name, store_id: name,
  });
  status.pool.holders[3].host = status.pool.holders[40].host = status.sequences[0].name = name;
  const { page } = await openWith(t, status, { viewport: PHONE });
  for (const part of ['#node', '#findings', '#store', '#store-id', '#pool-detail', '#holders', '#clients', '#sequences']) {
    assert.ok((await textOf(page, part)).includes(name), part);
  }
  assert.equal(await page.locator('img').count(), 0);
  await assertFitsWidth(page);
});

test('is readable in light and dark, and nothing scrolls sideways', async (t) => {
  const status = fleetStatus({
    alarms: [{ name: 'clock_skewed', message: 'the clock is 12s behind', since: '2026-03-01T11:59:58.000Z' }],
  });
  status.sequences.push(sequence('tickets', '0', null), sequence('invoices', '4000', 400_000_000));
  const { page } = await openWith(t, status);
  assert.equal(await textOf(page, '#headline'), '1 problem and 2 warnings');
  assert.deepEqual((await rowsOf(page, '#sequences')).map((row) => row.slice(1, 3)),
    [['used up', '–'], ['running out', '4 days'], ['ready', '48 years'], ['ready', '–']]);

  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    for (const [device, viewport] of Object.entries({ desktop: DESKTOP, phone: NARROW })) {
      await page.setViewportSize(viewport);
      await assertFitsWidth(page);
      assert.deepEqual(await page.locator('section, .scroll').evaluateAll((boxes) =>
        boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent)), []);
      await assertReadable(page, colorScheme);
      await screenshot(page, `dashboard-${colorScheme}-${device}`);
    }
  }
});
