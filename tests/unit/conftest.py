import pytest


@pytest.fixture
def load(directory, tmp_path):
    """Import some text or bytes as a file, checking that every row is accounted for."""

    def run(content, name="file", into=directory):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        report = into.import_file(path)
        assert report.rows == report.imported + report.merged + report.skipped
        assert len(report.skips) == report.skipped
        return report

    return run
