"""The workbench as static files, which run this same package in the browser under Pyodide."""
