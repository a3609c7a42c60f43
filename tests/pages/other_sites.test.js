// What a real browser does for a page that is not the server's.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { openPage } from './browser.js';
import { firnEnvironment, listen, run, serve } from './programs.js';

test('a page of another site draws no number and claims no worker', async (t) => {
  const env = firnEnvironment(t);
  run(env, 'sequence', 'create', 'orders');
  const { url } = await serve(t, [], env);
  const site = await listen(t, (_, reply) => reply.writeHead(200, { 'Content-Type': 'text/html' }).end('<p>Hello'));
  // In a context of its own, since openPage() lets a page ask only its own origin.
  const other = await (await openPage(t, url)).context().browser().newPage();
  await other.goto(`http://127.0.0.1:${site.address().port}/`);
  await other.evaluate(async (server) => {
    const hidden = { mode: 'no-cors', referrerPolicy: 'no-referrer' };
    const send = (route, more) => fetch(server + route, { ...hidden, ...more }).catch(() => {});
    await send('v1/sequences/orders/range?count=1000000', { method: 'POST' });
    await send('v1/claims', { method: 'POST', body: '{}' });
    await send('api/segment/get/orders');
  }, url);

  const metrics = await (await fetch(`${url}metrics`)).text();
  assert.equal(metrics.match(/^firn_http_requests_total.*code="403"\} 1$/gm)?.length, 3, metrics);
  assert.deepEqual(await (await fetch(`${url}v1/sequences/orders/next`, { method: 'POST' })).json(), ['1']);
});
