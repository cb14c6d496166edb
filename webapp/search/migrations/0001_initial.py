"""A trigram index over the entries: on PostgreSQL pg_trgm's, and on SQLite a table that triggers keep.

SQLite drops a table's triggers when Django remakes it, so a migration that alters `review_entry` must create them again.
"""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

# The tags let the index itself filter by team and role. A line in a picture has no role.
_VALUES = (
    "{0}.serial, {0}.plain, {0}.folded, '@' || substr({0}.team_id, 1, 4) || ' #' || substr({0}.role || '--', 1, 2)"
)
_ADD = f"INSERT INTO search_index (rowid, plain, folded, tags) SELECT {_VALUES.format('new')} WHERE new.plain != '';"
_DROP = (
    "INSERT INTO search_index (search_index, rowid, plain, folded, tags) "
    f"SELECT 'delete', {_VALUES.format('old')} WHERE old.plain != '';"
)
_MAKE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE search_index USING fts5(plain, folded, tags, content='', columnsize=0, tokenize='trigram case_sensitive 1')",
        f"CREATE TRIGGER search_add AFTER INSERT ON review_entry BEGIN {_ADD} END",
        f"CREATE TRIGGER search_drop AFTER DELETE ON review_entry BEGIN {_DROP} END",
        f"CREATE TRIGGER search_change AFTER UPDATE OF plain, folded, role ON review_entry BEGIN {_DROP} {_ADD} END",
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        "CREATE INDEX search_index ON review_entry USING gin (plain gin_trgm_ops, folded gin_trgm_ops)",
    ],
}


def make(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in _MAKE[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial")]
    operations = [migrations.RunPython(make)]
