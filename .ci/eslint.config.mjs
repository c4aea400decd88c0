import js from "@eslint/js";
import globals from "globals";

const miniquad = { gl: "readonly", importObject: "readonly", wasm_exports: "writable", wasm_memory: "writable", blocking_event_loop: "writable" };

export default [
  js.configs.recommended,
  { languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["**/web/page/*.js"], languageOptions: { sourceType: "module", globals: miniquad } },
];
