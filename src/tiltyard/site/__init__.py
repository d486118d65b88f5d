"""The workbench as static files, which run this same package in the browser under Pyodide.

- `builder` writes a site. A version's folder is named for a hash of its contents, so versions cannot mix.
- `runtime` and `packing` download Pyodide and the libraries of `wheels.txt`, and repack them as byte code.
- `bridge` compiles the kernels for WebAssembly.
- `static/transport.js` replaces the page's transport, and `static/workers.js` runs the routes in workers. A
  busy worker hears no messages, and shared memory would need special headers. So a job polls a `blob:`
  address, which the page revokes to stop it. A worker that does not stop, or that fails, is replaced.
"""
