import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['dist'] },
  js.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ['src/**/*.ts'] })),
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
];
