// The dashboard of real nodes to which things happen.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { assertFitsWidth, openPage, screenshot } from './browser.js';
import { NARROW, rowsOf, shows, textOf } from './dashboard_page.js';
import { fakeClock, firnEnvironment, run, serve, startZooKeeper, tempDir } from './programs.js';

const draw = (url, name) => fetch(`${url}v1/sequences/${name}/next`, { method: 'POST' });

// Most of their time goes in waiting.
describe('the dashboard', { concurrency: 2 }, () => {
  test('shows host and auto workers on ZooKeeper, and what its outage does to each', async (t) => {
    const zookeeper = await startZooKeeper(t);
    const on = (variables) => ({ ...firnEnvironment(t), FIRN_STORE: zookeeper.store, ...variables });
    const host = await serve(t, ['--worker', 'host', '--host-name', 'db-1'], on());
    const hostPage = await openPage(t, host.url);
    await shows(hostPage, '#workers-note', 'held by this host for good');
    await shows(hostPage, '#headline', 'Nothing is wrong');
    assert.equal(await textOf(hostPage, '#budget'), 'no limit');

    run(on(), 'sequence', 'create', 'invoices', '--strict');
    const auto = await serve(t, ['--host-name', 'web-1', '--reserve', '6s'], on());
    const page = await openPage(t, auto.url);
    await shows(page, '#holders', '(this node)');
    assert.equal((await draw(auto.url, 'invoices')).status, 200);
    await shows(page, '#sequences-answer', '1 of 1 ready');
    const other = (await rowsOf(page, '#holders')).find((row) => !row[1].includes('(this node)'));
    assert.deepEqual([other[0], other[1], other[3]], [await textOf(hostPage, '#workers'), 'db-1', 'for good']);
    assert.equal(await textOf(page, '#store-id'), await textOf(hostPage, '#store-id'));

    zookeeper.child.kill('SIGSTOP');
    assert.equal((await draw(auto.url, 'invoices')).status, 503);
    for (const title of ['Renewal overdue', 'No ids are being issued', 'The sequence invoices is not issuing',
      'The pool cannot be read from the store']) {
      await shows(page, '#findings', title);
    }
    assert.equal(await textOf(page, '#budget'), '0 ms');
    assert.match(await textOf(page, '#pool-age'), /(\d\d s|min.*) ago$/);
    assert.match((await rowsOf(page, '#sequences'))[0][6], /^([5-9] s|\d\d s|.*min.*) ago$/);
    await screenshot(page, 'dashboard-outage');
    assert.equal((await fetch(`${host.url}v1/ids`)).status, 200);
    assert.doesNotMatch(await textOf(hostPage, '#headline'), /problem/);

    zookeeper.child.kill('SIGCONT');
    await shows(page, '#headline', 'Nothing is wrong');
  });

  test('shows a sequence that was used up elsewhere, at the top of a phone', async (t) => {
    const env = firnEnvironment(t);
    for (const name of ['first', 'orders']) run(env, 'sequence', 'create', name, '--max', '2147483647');
    const { url } = await serve(t, ['--sequence-check', '1s', '--reserve', '5m'], env);
    const page = await openPage(t, url, { viewport: NARROW });
    await shows(page, '#headline', 'Nothing is wrong');
    for (const name of ['first', 'orders']) await draw(url, name);
    await shows(page, '#sequences-answer', '2 of 2 ready');

    run(env, 'sequence', 'advance', 'orders', '--to', '2147483647');
    run(env, 'sequence', 'next', 'orders');
    await shows(page, '#findings', 'The sequence orders is used up');
    assert.equal((await draw(url, 'orders')).status, 409);
    assert.equal(await page.title(), '1 problem · firn');
    assert.equal(await textOf(page, '#ids-answer'), 'ready');
    assert.equal(await textOf(page, '#sequences-answer'), '1 problem');
    assert.deepEqual((await rowsOf(page, '#sequences'))[0].slice(0, 4), ['orders', 'used up', '–', '0']);
    const { y, height } = await page.locator('#findings').boundingBox();
    assert.ok(y + height < NARROW.height);
    await assertFitsWidth(page);
  });

  test('tells of a restore, and shows a fence', async (t) => {
    const env = firnEnvironment(t);
    const sqlite = (command) =>
      execFileSync('sqlite3', ['-cmd', '.timeout 30000', join(env.XDG_STATE_HOME, 'firn/firn.db'), command]);
    const backup = join(tempDir(t), 'backup.db');
    run(env, 'next');
    sqlite(`.backup ${backup}`);
    const page = await openPage(t, (await serve(t, [], env)).url, { viewport: NARROW });
    await shows(page, '#headline', 'Nothing is wrong');

    sqlite(`.restore ${backup}`);
    // These words come once the alarm itself has cleared.
    await shows(page, '#findings', /Ids have stayed unique/);
    const inAnHour = BigInt(run(env, 'next').trim()) + (3_600_000n << 22n);
    run(env, 'workers', 'fence', '--above', String(inAnHour), '--yes');
    await shows(page, '#findings', 'The pool is fenced');
    await shows(page, '#headline', '1 warning');
    assert.match(await textOf(page, '#fence'), /^no claims before 20.* UTC$/);
    assert.match(await textOf(page, '#pool-summary'), /^\d held, and the rest fenced for (1 h|5\d min)/);
    assert.equal(await page.locator('#pool .free').count(), 0);
    await page.locator('#pool').press('End');
    assert.equal(await textOf(page, '#pool-detail'), 'Worker 1023: fenced');
    await assertFitsWidth(page);
    await screenshot(page, 'dashboard-fence');
  });

  test('shows a clock that has stepped back, and then a node that has gone', async (t) => {
    const clock = fakeClock(t);
    const { url, child } = await serve(t, [], { ...firnEnvironment(t), ...clock.variables });
    const page = await openPage(t, url);
    await shows(page, '#headline', 'Nothing is wrong');
    clock.shift('-3600');
    await shows(page, '#findings', 'Clock moved backwards');
    await shows(page, '#findings', 'No ids are being issued');
    clock.shift('+0');
    await shows(page, '#headline', 'Nothing is wrong');

    child.kill('SIGKILL');
    await shows(page, '#findings', /The browser could not connect\. The node has stopped/);
    assert.equal(await textOf(page, '#headline'), 'Unreachable');
    assert.equal(await page.locator('#answers').isVisible(), false);
    await shows(page, '#status-age', /node ([3-9]|\d\d) s ago/);
  });
});
