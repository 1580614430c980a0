// Used by lint-scripts.sh, which installs these packages and puts them on NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
