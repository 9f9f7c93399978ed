// The page's scripts are joined into one, so each may use what the others declare.
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';

const installed = createRequire(process.argv[1]);
const directory = 'replay/src/main/resources/dev/daybook/replay/web';
const declared = readdirSync(directory).filter(name => name.endsWith('.js')).flatMap(name =>
  [...readFileSync(`${directory}/${name}`, 'utf8').matchAll(/^(?:async )?(?:const|function|class) (\w+)/gm)].map(([, word]) => word));
const browser = ['d3', 'document', 'location', 'history', 'addEventListener', 'matchMedia', 'getComputedStyle', 'performance',
  'requestAnimationFrame', 'setTimeout', 'devicePixelRatio', 'innerWidth', 'atob', 'fetch', 'Response', 'DecompressionStream',
  'URLSearchParams', 'ImageData'];

export default [{
  files: [`${directory}/*.js`],
  languageOptions: { sourceType: 'script', globals: Object.fromEntries([...declared, ...browser].map(name => [name, 'readonly'])) },
  rules: {
    ...installed('@eslint/js').configs.recommended.rules,
    'no-redeclare': ['error', { builtinGlobals: false }],
    'no-unused-vars': ['error', { vars: 'local' }],
    eqeqeq: 'error',
    'no-restricted-properties': ['error', { property: 'innerHTML' }, { property: 'html' }],
  },
}];
