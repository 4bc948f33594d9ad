from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

# Importing this one brings in the tables of every file.
from acird.storage.catalog.dumps import metadata


def test_the_migrations_build_the_tables_that_the_code_uses(system):
    with system.catalog.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []
