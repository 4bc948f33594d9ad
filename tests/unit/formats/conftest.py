import pytest

from tests.support.read_files import ReadFile


@pytest.fixture
def reading(tmp_path):
    """Read some text or bytes as a file, in this process and with no directory."""

    def read(content, name="file"):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return ReadFile.of(path)

    return read
