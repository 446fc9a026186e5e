"""What a frozen program needs of latticener, and its imports do not show."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

# The general model, the pages' templates and the configs.
datas = collect_data_files("latticener", excludes=["**/__pycache__"])
# Commands and backends are imported by name. An integration would bring its whole framework.
hiddenimports = collect_submodules(
    "latticener",
    lambda name: ".integrations" not in name,
    on_error="ignore",  # Some need torch, which may be absent.
)
# A compiled kernel is known by its source.
module_collection_mode = "py"
