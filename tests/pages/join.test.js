// The build step that joins a page's sources.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';

import { tempDir } from './programs.js';

const script = fileURLToPath(new URL('../../cmake/join_page.cmake', import.meta.url));

function joined(t, files) {
  const cwd = tempDir(t);
  const sources = { 'index.html': '<script type="module" src="main.js"></script>', ...files };
  for (const [name, text] of Object.entries(sources)) writeFileSync(join(cwd, name), text);
  execFileSync('cmake', ['-DINPUT=index.html', '-DOUTPUT=page.html', '-P', script], { cwd, stdio: 'pipe' });
  return readFileSync(join(cwd, 'page.html'), 'utf8');
}

test('runs each module once, in order, in its own scope, with its text untouched', (t) => {
  const awkward = String.raw`a;b\;[c \1 $` + '{d} @e@ "é"';
  const page = joined(t, {
    'main.js': "import {\n  one,\n} from './one.js';\nimport { text } from './two.js';\nconst own = 0;\nlog(own, one(), text);",
    'one.js': "import { text } from './two.js';\nconst own = 1;\nexport function one() { return own + text.length; } // The end.",
    'two.js': `log('two');\nexport const text = ${JSON.stringify(awkward)};\n`,
  });
  const logged = [];
  runInNewContext(/^<script type="module">(.*)<\/script>$/s.exec(page)[1], { log: (...values) => logged.push(...values) });
  assert.deepEqual(logged, ['two', 0, 1 + awkward.length, awkward]);
});

test('stops at what it cannot join', (t) => {
  for (const [files, fault] of [
    [{ 'main.js': 'export let count = 0;' }, /export\s+let/],
    [{ 'main.js': "import all from './one.js';" }, /import\s+all/],
    [{ 'main.js': "import { a as b } from './one.js';" }, /renames/],
    [{ 'main.js': "import { a } from './one.js';", 'one.js': "import { b } from './main.js';" }, /imports\s+itself/],
    [{ 'main.js': "const end = '</script>';" }, /cannot\s+stand/],
    [{ 'index.html': '<script src="main.js"></script>' }, /cannot\s+be\s+joined/],
  ]) {
    assert.throws(() => joined(t, files), fault);
  }
});
