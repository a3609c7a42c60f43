import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';

import {
  DESKTOP, PHONE, assertFitsWidth, assertReadable, firn, firnEnvironment, openPage, screenshot,
} from './browser.js';
import { fleetStatus } from './fleet_status.js';

const MARKUP = '<img src=x onerror=alert(1)></td>"&amp;';

/** Starts `firn serve` and gives its URL. */
async function serve(t, settings = [], env = firnEnvironment(t)) {
  const server = spawn(firn, ['serve', '--listen', '127.0.0.1:0', '--threads', '1', ...settings], { env });
  t.after(() => server.kill('SIGKILL'));
  let log = '';
  return new Promise((resolve, reject) => {
    server.on('exit', () => reject(new Error(`the server ended: ${log}`)));
    server.stderr.on('data', (data) => {
      log += data;
      const address = /(127\.0\.0\.1:[1-9]\d*)\D/.exec(log);
      if (address) resolve(`http://${address[1]}/`);
    });
  });
}

/** Opens the page under a proxy's prefix, on a server that gives `node.status`, or 502 for null. */
async function openWith(t, status, options) {
  const node = { status };
  const html = await (await fetch(await serve(t))).text();
  const server = createServer((request, response) => {
    if (request.url === '/ids/') {
      response.setHeader('Content-Type', 'text/html');
      response.end(html);
    } else {
      response.statusCode = request.url === '/ids/v1/status' && node.status ? 200 : 502;
      response.end(JSON.stringify(node.status));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  const page = await openPage(t, `http://127.0.0.1:${server.address().port}/ids/`, options);
  await page.locator('#dashboard').waitFor();
  return { page, node };
}

const shows = (page, selector, text) => page.locator(selector).getByText(text, { exact: true }).first().waitFor();
const textOf = (page, selector) => page.locator(selector).textContent();
const fieldValues = (page) => page.locator('#bits .value').allTextContents();

test('shows a real server, and decodes its ids as it does', async (t) => {
  const env = firnEnvironment(t);
  execFileSync(firn, ['sequence', 'create', 'orders', '--max', '5000'], { env });
  const url = await serve(t, ['--host-name', MARKUP, '--worker', '37'], env);
  const page = await openPage(t, url);
  await shows(page, '#state', 'Ready');

  const ids = await (await fetch(`${url}v1/ids/batch?count=1234`)).json();
  await fetch(`${url}v1/sequences/orders/next`, { method: 'POST' });
  await shows(page, '#served', '1,234 since the start');
  await shows(page, '#sequences', 'orders');
  await shows(page, '#holders', MARKUP);
  assert.match(await textOf(page, '#pool-detail'), /^Worker 37: held by <img/);

  const decoded = await (await fetch(`${url}v1/ids/${ids[1233]}`)).json();
  await page.fill('#id', ids[1233]);
  assert.equal(await textOf(page, '#decoded'), `${ids[1233]} was made at ${decoded.time}`);
  assert.deepEqual((await fieldValues(page)).slice(1), ['1', '5', String(decoded.sequence)]);
});

test('asks for the token, refuses a wrong one, and keeps the right one', async (t) => {
  const page = await openPage(t, await serve(t, ['--token', 'open-sesame-0123456789']));
  await shows(page, '#state', 'Token needed');
  assert.equal(await page.locator('#dashboard').isVisible(), false);
  await screenshot(page, 'dashboard-token');

  await page.keyboard.type('wrong€\n');
  await shows(page, '#token-fault', 'The server refused that token.');
  await page.keyboard.type(' open-sesame-0123456789\n');
  await shows(page, '#state', 'Ready');
  await page.reload();
  await shows(page, '#state', 'Ready');
  assert.doesNotMatch(page.url() + await page.content(), /sesame/);
});

test('works out rates exactly, starts again after a restart, and says when it is cut off', async (t) => {
  const served = (ids) => ({ ids, uuids: '0', sequence_numbers: '0' });
  const { page, node } = await openWith(t, fleetStatus({ served: served('9007199254740993') }));
  node.status = fleetStatus({ uptime_ms: 3_602_000, served: served('9007199254743995') });
  await shows(page, '#rate', '1,501');

  node.status = null;
  await shows(page, '#state', 'Unreachable');
  node.status = fleetStatus({ uptime_ms: 500, served: served('7') });
  await shows(page, '#state', 'Ready');
  assert.equal(await textOf(page, '#rate'), '–');
});

test('decodes every bit of an id, and says what is wrong with other text', async (t) => {
  const { page } = await openWith(t, fleetStatus());
  await page.fill('#id', ' "1050118621198921729", ');
  assert.equal(await textOf(page, '#decoded'), '1050118621198921729 was made at 2018-10-10T20:19:24.211Z');
  assert.deepEqual(await fieldValues(page), ['250367789554', '10', '27', '1']);
  assert.equal(BigInt(`0b${(await page.locator('#bits .digits').allTextContents()).join('')}`), 1050118621198921729n);

  await page.fill('#id', '0x7FFFFFFFFFFFFFFF');
  assert.deepEqual(await fieldValues(page), ['2199023255551', '31', '31', '4095']);

  for (const [text, fault] of [['9223372036854775808', /63 bits/], ['1.0501E+18', /rounded/], ['-5', /digits/]]) {
    await page.fill('#id', text);
    assert.match(await textOf(page, '#decoded'), fault);
    assert.deepEqual(await fieldValues(page), []);
  }
});

test('is usable by keyboard', async (t) => {
  const { page } = await openWith(t, fleetStatus());
  await page.keyboard.press('Tab');
  for (const [key, detail] of [
    ['ArrowRight', 'Worker 4: held by web-5, process 4248'],
    ['ArrowDown', 'Worker 68: free'],
    ['End', 'Worker 1023: free'],
    ['Home', 'Worker 0: held by web-1, process 4100'],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await textOf(page, '#pool-detail'), detail);
  }
  for (let stops = 0; stops < 3; ++stops) await page.keyboard.press('Tab');
  await page.keyboard.type('4097');
  assert.deepEqual(await fieldValues(page), ['0', '0', '1', '1']);
});

test('draws a pool of millions in a bounded grid', async (t) => {
  const pool = { ...fleetStatus().pool, numbers: '0-4194303', size: '4194304', free: '4194263' };
  const { page } = await openWith(t, fleetStatus({ pool }));
  assert.equal(await page.locator('#pool > *').count(), 1024);
  assert.equal(await textOf(page, '#pool-detail'), 'Workers 0 to 4095: 41 held');
});

test('shows trouble, with all names as text, even long ones on a phone', async (t) => {
  const name = MARKUP + 'x'.repeat(200);
  const status = fleetStatus({
    ready: false,
    state: 'unavailable',
    problem: { code: 'store_unavailable', message: name },
    alarms: [{ name: 'renewal_overdue', message: name, since: '2026-03-01T11:59:58.000Z' }],
    host: name,
    store: name,
    window_left_ms: 0,
  });
  status.pool.holders[3].host = status.sequences[0].name = status.layout.fields[1].name = name;
  const { page } = await openWith(t, status, { viewport: PHONE });

  assert.equal(await textOf(page, '#state'), 'Not ready: unavailable');
  assert.equal(await textOf(page, '#budget'), '0 ms');
  for (const part of ['#node', '#notices .bad', '#notices .warn', '#pool-detail', '#holders', '#sequences', '#bits']) {
    assert.ok((await textOf(page, part)).includes(name), part);
  }
  assert.equal(await page.locator('img').count(), 0);
  await assertFitsWidth(page);
  await screenshot(page, 'dashboard-trouble');
});

for (const colorScheme of ['light', 'dark']) {
  test(`is readable in ${colorScheme}, on a desktop and on a phone`, async (t) => {
    const alarms = [{ name: 'clock_skewed', message: 'the clock is 12s behind', since: '2026-03-01T11:59:58.000Z' }];
    const { page } = await openWith(t, fleetStatus({ alarms }), { colorScheme });
    await page.fill('#id', '1050118621198921728');
    assert.equal(await textOf(page, '#state'), 'Ready, 1 alarm');
    assert.equal(await textOf(page, '#budget'), '4 min 54 s');
    assert.deepEqual(await page.locator('#sequences td:nth-child(2)').allTextContents(), ['48 years', '4 days', '–']);

    for (const [device, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
      await page.setViewportSize(viewport);
      await assertFitsWidth(page);
      await assertReadable(page, colorScheme);
      await screenshot(page, `dashboard-${colorScheme}-${device}`);
    }
  });
}
