-- A record names people by id only. What could identify them is in audit_details, which can be erased:
-- the chain holds its salted hash.
CREATE TABLE conserje.audit (
    seq bigint PRIMARY KEY,
    body text NOT NULL,  -- JSON, kept as the exact text that was hashed
    hash bytea NOT NULL
);
CREATE INDEX ON conserje.audit ((body::jsonb ->> 'proposal')) WHERE body::jsonb ->> 'proposal' IS NOT NULL;

CREATE TABLE conserje.audit_details (
    seq bigint PRIMARY KEY,
    user_id text NOT NULL,
    body text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON conserje.audit_details (user_id);

-- One row: where the chain ends. Its lock puts appends in order.
CREATE TABLE conserje.audit_head (
    seq bigint NOT NULL,
    hash bytea NOT NULL
);
INSERT INTO conserje.audit_head VALUES (0, '');

CREATE FUNCTION conserje.append_audit(bodies text[], users text[], details text[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    head conserje.audit_head;
BEGIN
    SELECT * INTO STRICT head FROM conserje.audit_head FOR UPDATE;
    FOR i IN 1 .. cardinality(bodies) LOOP
        head.seq := head.seq + 1;
        head.hash := sha256(head.hash || convert_to(head.seq || ' ' || bodies[i], 'UTF8'));
        INSERT INTO conserje.audit VALUES (head.seq, bodies[i], head.hash);
        INSERT INTO conserje.audit_details VALUES (head.seq, users[i], details[i]);
    END LOOP;
    UPDATE conserje.audit_head SET seq = head.seq, hash = head.hash;
    RETURN head.seq;
END $$;

CREATE FUNCTION conserje.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '%.% is append-only', TG_TABLE_SCHEMA, TG_TABLE_NAME;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON conserje.audit
    FOR EACH STATEMENT EXECUTE FUNCTION conserje.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE ON conserje.entries
    FOR EACH STATEMENT EXECUTE FUNCTION conserje.refuse_change();
