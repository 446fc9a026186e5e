"""What the server's and the pages' tests need. They skip without it, but in CI they fail."""

import os
from importlib.util import find_spec

import pytest


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must run these tests, but {reason}", pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def require(*packages):
    for package in packages:
        if not find_spec(package):
            lacking(f"{package} is not installed (make install adds it)")
