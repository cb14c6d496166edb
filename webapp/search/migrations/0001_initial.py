"""A trigram index over the entries, kept by triggers.

SQLite drops a table's triggers when Django remakes it, so a migration that alters `review_entry` must create them again.
"""

from django.db import migrations

# The tags let the index itself filter by team and role. A line in a picture has no role.
_VALUES = (
    "{0}.serial, {0}.plain, {0}.folded, '@' || substr({0}.team_id, 1, 4) || ' #' || substr({0}.role || '--', 1, 2)"
)
_ADD = f"INSERT INTO search_index (rowid, plain, folded, tags) SELECT {_VALUES.format('new')} WHERE new.plain != '';"
_DROP = (
    "INSERT INTO search_index (search_index, rowid, plain, folded, tags) "
    f"SELECT 'delete', {_VALUES.format('old')} WHERE old.plain != '';"
)


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial")]
    operations = [
        migrations.RunSQL(
            [
                "CREATE VIRTUAL TABLE search_index USING fts5(plain, folded, tags, content='', columnsize=0, tokenize='trigram case_sensitive 1')",
                f"CREATE TRIGGER search_add AFTER INSERT ON review_entry BEGIN {_ADD} END",
                f"CREATE TRIGGER search_drop AFTER DELETE ON review_entry BEGIN {_DROP} END",
                f"CREATE TRIGGER search_change AFTER UPDATE OF plain, folded, role ON review_entry BEGIN {_DROP} {_ADD} END",
            ],
            [*(f"DROP TRIGGER search_{name}" for name in ("add", "drop", "change")), "DROP TABLE search_index"],
        )
    ]
