"""The workbench page: a thin front on the Python API."""
