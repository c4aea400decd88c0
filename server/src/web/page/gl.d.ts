// What miniquad's gl.js declares.
declare var gl: WebGLRenderingContext;
declare var importObject: { env: WebAssembly.ModuleImports };
declare var wasm_exports: WebAssembly.Exports;
declare var wasm_memory: WebAssembly.Memory;
/** Whether it asks for no further frames. */
declare var blocking_event_loop: boolean;
