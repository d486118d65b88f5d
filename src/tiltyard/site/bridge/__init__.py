"""The kernels in a browser. Numba cannot run there, so it compiles them ahead of time, for WebAssembly."""
