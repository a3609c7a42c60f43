// Writes what src/keeper-source.d.ts declares.
import { rmSync, writeFileSync } from 'node:fs';

import { buildSync } from 'esbuild';

const [{ text }] = buildSync({ entryPoints: ['dist/keeper.js'], bundle: true, platform: 'node', write: false }).outputFiles;
writeFileSync('dist/keeper-source.js', `exports.keeperSource = ${JSON.stringify(text)};\n`);
rmSync('dist/keeper.js');
