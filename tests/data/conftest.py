import pytest

from latticener.config.data import ReadOptions
from latticener.data.reading import read_source
from latticener.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(path, ReadOptions(**options))

    return read


@pytest.fixture
def refusal(read):
    def refusal(content, **options):
        with pytest.raises(InputError) as caught:
            read(content, **options)
        return caught.value

    return refusal
