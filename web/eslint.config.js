import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      // Names from a store or a simulation must stay text.
      'no-restricted-syntax': ['error', {
        selector: 'AssignmentExpression[left.property.name=/^(inner|outer)HTML$/], ' +
          'CallExpression[callee.property.name="insertAdjacentHTML"]',
        message: 'Build elements and set their text.',
      }],
    },
  },
  { files: ['web/*/**'], languageOptions: { globals: globals.browser } },
  // A test also holds functions that run in the page.
  { files: ['tests/pages/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
