-- A run can outlive its owner's erasure. Whatever it would still store about them is dropped.
CREATE TABLE conserje.erased (user_id text PRIMARY KEY);

CREATE FUNCTION conserje.drop_if_erased() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- An erasure takes this lock too, so a row is either there for it to delete or sees it here.
    PERFORM pg_advisory_xact_lock_shared(hashtextextended('person ' || NEW.user_id, 0));
    IF EXISTS (SELECT FROM conserje.erased WHERE user_id = NEW.user_id) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER erased BEFORE INSERT ON conserje.conversations FOR EACH ROW EXECUTE FUNCTION conserje.drop_if_erased();
CREATE TRIGGER erased BEFORE INSERT ON conserje.runs FOR EACH ROW EXECUTE FUNCTION conserje.drop_if_erased();
CREATE TRIGGER erased BEFORE INSERT ON conserje.proposals FOR EACH ROW EXECUTE FUNCTION conserje.drop_if_erased();
CREATE TRIGGER erased BEFORE INSERT ON conserje.escalations FOR EACH ROW EXECUTE FUNCTION conserje.drop_if_erased();
CREATE TRIGGER erased BEFORE INSERT ON conserje.memories FOR EACH ROW EXECUTE FUNCTION conserje.drop_if_erased();
CREATE TRIGGER erased BEFORE INSERT ON conserje.messages FOR EACH ROW EXECUTE FUNCTION conserje.drop_if_erased();
CREATE TRIGGER erased BEFORE INSERT ON conserje.audit_details FOR EACH ROW EXECUTE FUNCTION conserje.drop_if_erased();

-- Someone who is enrolled again can get the same id.
CREATE FUNCTION conserje.readmit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM conserje.erased WHERE user_id = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER readmit AFTER INSERT ON conserje.people FOR EACH ROW EXECUTE FUNCTION conserje.readmit();
