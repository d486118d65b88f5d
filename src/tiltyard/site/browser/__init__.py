"""The Python that runs only in a browser, inside static/worker.js."""
