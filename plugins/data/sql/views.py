"""The SQL with which an administrator installs the role and the views. It changes none of their tables."""

import hashlib
import re

from sqlglot import exp

from plugins.base.errors import InvalidInput, Misconfigured
from plugins.data.catalog import Catalog, expression
from plugins.data.names import literal, quote
from plugins.data.sql.identity import SETTING, TRANSACTION, pads

VIEWS = "conserje_data"
DEFAULT_ROLE = "conserje_reader"
BAD_SIGNATURE = "CJ001"

# As subqueries, these are checked once per query and not once per row.
_CLAIMS = {
    "email": "(SELECT conserje_auth.caller() ->> 'email')",
    "id": "(SELECT conserje_auth.caller() ->> 'id')",
    "groups": "CAST((SELECT conserje_auth.groups()) AS text[])",
}

_FOUNDATION = """\
-- Run this as the owner of the tables, with the right to create a role, and again whenever the catalog's tables change.
-- It holds the key that signs identities: treat it as a password.
BEGIN;

DO $role$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = {role_name}) THEN
        CREATE ROLE {role} LOGIN NOINHERIT;
    END IF;
END $role$;
ALTER ROLE {role} SET default_transaction_read_only = on;

CREATE SCHEMA IF NOT EXISTS conserje_auth;
CREATE TABLE IF NOT EXISTS conserje_auth.key (inner_pad bytea NOT NULL, outer_pad bytea NOT NULL);
-- With no policy, this keeps the key even from a role that may read all data.
ALTER TABLE conserje_auth.key ENABLE ROW LEVEL SECURITY;
REVOKE ALL ON SCHEMA conserje_auth FROM PUBLIC, {role};
REVOKE ALL ON conserje_auth.key FROM PUBLIC, {role};
DELETE FROM conserje_auth.key;
INSERT INTO conserje_auth.key VALUES (
    decode('{inner}', 'hex'),
    decode('{outer}', 'hex'));

-- Who is asking: claims under an HMAC-SHA256 that holds for the current transaction only.
CREATE OR REPLACE FUNCTION conserje_auth.caller() RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp AS $caller$
DECLARE
    token text := current_setting('{setting}', true);
    message bytea := convert_to({transaction} || ' ' || substr(token, 65), 'UTF8');
BEGIN
    -- Comparing hashes of the signatures gives away nothing by its timing.
    PERFORM FROM conserje_auth.key
    WHERE sha256(convert_to(encode(sha256(outer_pad || sha256(inner_pad || message)), 'hex'), 'UTF8'))
        = sha256(convert_to(left(token, 64), 'UTF8'));
    IF NOT FOUND THEN
        RAISE 'no valid identity' USING ERRCODE = '{bad_signature}';
    END IF;
    RETURN substr(token, 65)::jsonb;
END $caller$;

CREATE OR REPLACE FUNCTION conserje_auth.groups() RETURNS text[]
LANGUAGE sql STABLE SECURITY DEFINER PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp AS $groups$
    SELECT CASE WHEN jsonb_typeof(groups) = 'array' THEN ARRAY(SELECT jsonb_array_elements_text(groups)) END
    FROM (SELECT conserje_auth.caller() -> 'groups' AS groups) AS claims
$groups$;
GRANT EXECUTE ON FUNCTION conserje_auth.caller(), conserje_auth.groups() TO {role};

DROP SCHEMA IF EXISTS {views} CASCADE;
CREATE SCHEMA {views};
GRANT USAGE ON SCHEMA {views} TO {role};
"""


def install_sql(catalog: Catalog, key: str, role: str = DEFAULT_ROLE) -> str:
    if not re.fullmatch(r"[\w@.-]{1,63}", role):
        raise InvalidInput(f"{role!r} cannot name a role. Use up to 63 letters, digits and underscores.")
    offered = [name for name, entry in catalog.tables.items() if entry.offered]
    if not offered:
        raise Misconfigured(
            "No table is shared or restricted yet. Name a catalog that says so in CONSERJE_DATA_CATALOG."
        )
    inner, outer = pads(key)
    foundation = _FOUNDATION.format(
        role=quote(role),
        role_name=literal(role),
        inner=inner.hex(),
        outer=outer.hex(),
        setting=SETTING,
        transaction=TRANSACTION,
        bad_signature=BAD_SIGNATURE,
        views=VIEWS,
    )
    return "\n".join([foundation, *(_view(catalog, name, role) for name in offered), "COMMIT;"])


def fingerprint(catalog: Catalog, table: str) -> str:
    """The comment on a view, which shows whether it still does what the catalog says."""
    entry = catalog.tables[table]
    rule = (catalog.source(table), entry.shared, entry.columns, entry.groups, entry.rows)
    return f"Conserje {hashlib.sha256(repr(rule).encode()).hexdigest()[:16]}"


def _view(catalog: Catalog, table: str, role: str) -> str:
    entry, view = catalog.tables[table], quote(VIEWS, table)
    allowed = [f"{_CLAIMS['groups']} && ARRAY[{', '.join(map(literal, entry.groups))}]"] if entry.groups else []
    if entry.rows:
        allowed.append(f"({bind(entry.rows, _CLAIMS)})")
    where = "\n    WHERE " + "\n       OR ".join(allowed) if allowed else ""
    return (
        f"CREATE VIEW {view}{' WITH (security_barrier)' if allowed else ''} AS\n"
        f"    SELECT {', '.join(map(quote, entry.columns)) or '*'} FROM {quote(*catalog.source(table))}{where};\n"
        f"COMMENT ON VIEW {view} IS {literal(fingerprint(catalog, table))};\n"
        f"GRANT SELECT ON {view} TO {quote(role)};\n"
    )


def bind(sql: str, values: dict[str, str]) -> str:
    """The catalog's SQL with each `:name` replaced by other SQL."""

    def replace(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Placeholder):
            return node
        if node.name not in values:
            raise Misconfigured(f"The catalog uses :{node.name}. Use one of :{', :'.join(values)}.")
        return exp.Var(this=values[node.name])

    return expression(sql).transform(replace).sql("postgres", comments=False)
