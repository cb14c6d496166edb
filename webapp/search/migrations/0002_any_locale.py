"""Under the locale C, pg_trgm finds letters in ASCII alone. There, other text gets a second index, spelt in ASCII.

A letter of an alphabet becomes one of a to z, and a character of a larger script becomes its number. Different texts
may be spelt alike, so a search checks the text itself too.
"""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

_FUNCTION = """
CREATE FUNCTION spelt_in_ascii(form text) RETURNS text LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
    SELECT CASE WHEN octet_length(form) = length(form) THEN '' ELSE (
        SELECT string_agg(
            CASE WHEN ascii(sign) < 128 THEN sign WHEN ascii(sign) < 12288 THEN chr(97 + mod(ascii(sign), 26))
            ELSE to_hex(ascii(sign)) END, '' ORDER BY place
        ) FROM unnest(string_to_array(form, NULL)) WITH ORDINALITY AS signs(sign, place)
    ) END
$$
"""
_INDEX = (
    "CREATE INDEX search_index_in_ascii ON review_entry "
    "USING gin (spelt_in_ascii(plain) gin_trgm_ops, spelt_in_ascii(folded) gin_trgm_ops)"
)


def make(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor != "postgresql":
        return
    with editor.connection.cursor() as cursor:
        cursor.execute("SELECT cardinality(show_trgm('\N{CYRILLIC SMALL LETTER YA}'))")
        if cursor.fetchone() == (0,):
            cursor.execute(_FUNCTION)
            cursor.execute(_INDEX)


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]
    operations = [migrations.RunPython(make)]
