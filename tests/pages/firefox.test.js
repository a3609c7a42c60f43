// A smoke test of both pages in Debian's Firefox. Playwright drives only its own build of Firefox,
// so this uses Puppeteer.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { firnEnvironment, installed, listen, run, serve, tempDir } from './programs.js';

const puppeteer = createRequire(new URL('../../web/', import.meta.url))('puppeteer-core');
const PATIENCE_MS = 120_000;

/** Whatever Firefox would send beyond the loopback goes to a proxy that refuses it. */
async function launchFirefox(t) {
  const { port } = (await listen(t, (_, response) => response.writeHead(403).end())).address();
  return puppeteer.launch({
    browser: 'firefox',
    executablePath: installed('firefox-esr'),
    timeout: PATIENCE_MS,
    env: { ...process.env, HOME: tempDir(t) },
    extraPrefsFirefox: {
      'network.dns.disabled': true,
      'network.proxy.type': 1,
      'network.proxy.allow_bypass': false,
      'network.proxy.failover_direct': false,
      'network.proxy.http': '127.0.0.1',
      'network.proxy.http_port': port,
      'network.proxy.ssl': '127.0.0.1',
      'network.proxy.ssl_port': port,
    },
  });
}

/** Runs `use(page)` at a phone's width. It fails if the page throws or is too wide. */
async function visit(browser, url, use) {
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.setDefaultTimeout(PATIENCE_MS);
  await page.setViewport({ width: 390, height: 844 });
  await page.goto(url);
  await use(page);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth), 'too wide');
  assert.deepEqual(errors, []);
}

// Not waitForFunction, which compiles text in the page: the dashboard's content policy forbids that.
const shows = (page, selector, text) => page.evaluate((where, what, patience) => new Promise((resolve, reject) => {
  const look = () => {
    if (document.querySelector(where)?.textContent.includes(what)) resolve();
  };
  new MutationObserver(look).observe(document, { subtree: true, childList: true, characterData: true });
  setTimeout(() => reject(new Error(`${where} does not show "${what}"`)), patience);
  look();
}), selector, text, PATIENCE_MS);

test('Firefox', async (t) => {
  const browser = await launchFirefox(t);
  try {
    await t.test('signs in to the dashboard, and decodes an id', async () => {
      const { url } = await serve(t, ['--token', 'open-sesame-0123456789', '--worker', '0']);
      await visit(browser, url, async (page) => {
        await shows(page, '#headline', 'This node needs a token');
        await page.type('#token', 'open-sesame-0123456789\n');
        await shows(page, '#headline', 'Nothing is wrong');
        await shows(page, '#pool-detail', 'Worker 0: held by');
        await page.type('#pasted', '1050118621198921728');
        await shows(page, '#decoded', '2018-10-10T20:19:24.211Z');
        assert.equal(await page.$eval('#dashboard', (element) => getComputedStyle(element).display), 'grid');
      });
    });

    await t.test("draws the simulator's page", async () => {
      const file = join(tempDir(t), 'simulation.html');
      run(firnEnvironment(t), 'simulate', '--seed', '5', '--html', file);
      await visit(browser, pathToFileURL(file).href, (page) => page.waitForSelector('main svg *, canvas'));
    });
  } finally {
    await browser.close();
  }
});
