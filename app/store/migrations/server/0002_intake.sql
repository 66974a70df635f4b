-- Taking a message in is one round trip: on a busy replica each one waits its turn behind every running job.

-- Seconds to wait, or 0 if the request is within the limit.
CREATE FUNCTION server.count_request(who text, per_minute integer) RETURNS double precision LANGUAGE sql AS $$
    INSERT INTO server.rates AS rate (user_id) VALUES (who) ON CONFLICT (user_id) DO UPDATE SET
        requests = CASE WHEN rate.since > now() - interval '1 minute' THEN rate.requests + 1 ELSE 1 END,
        since = CASE WHEN rate.since > now() - interval '1 minute' THEN rate.since ELSE now() END
    RETURNING CASE WHEN requests > per_minute THEN 60 - extract(epoch FROM now() - since) ELSE 0 END
$$;

-- Until the transaction ends, nobody else changes which of the conversation's jobs are open.
CREATE FUNCTION server.hold(conversation text) RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(hashtextextended('conversation ' || conversation, 0))
$$;

-- Give PgQueuer the conversation's oldest open job. With `newcomer`, any other is known to be there already.
CREATE FUNCTION server.advance(conversation text, newcomer text DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO server.pgqueuer (priority, status, entrypoint, payload)
    -- Decisions first, then in order of arrival: one that waited within its conversation does not wait all over again.
    SELECT CASE work ->> 'kind' WHEN 'decide' THEN 1 ELSE -(position % 2147483647) END,
           'queued', ticket ->> 'channel', convert_to(id, 'UTF8')
    FROM (SELECT * FROM server.jobs WHERE conversation_id = conversation AND NOT closed ORDER BY position LIMIT 1) oldest
    WHERE id = coalesce(newcomer, id);
END $$;

-- 0 if the job is stored, now or earlier; -1 if the queue is full; otherwise the seconds that its sender must wait.
CREATE FUNCTION server.submit(
    job text, conversation text, ticket jsonb, work jsonb, title text, max_queued integer, per_minute integer
) RETURNS double precision LANGUAGE plpgsql AS $$
DECLARE
    sender text := ticket ->> 'sender';
    person text := coalesce(
        (SELECT user_id FROM server.identities WHERE object_id = sender),
        (SELECT id FROM conserje.people WHERE id = sender));
    wait double precision;
BEGIN
    PERFORM server.hold(conversation);
    IF EXISTS (SELECT FROM server.jobs WHERE id = job) THEN
        RETURN 0;
    ELSIF (SELECT count(*) FROM server.jobs WHERE NOT closed) >= max_queued THEN
        RETURN -1;
    END IF;
    wait := server.count_request(coalesce(person, sender), per_minute);
    IF wait > 0 THEN
        RETURN wait;
    END IF;
    INSERT INTO conserje.conversations (id, user_id, title, state)
    SELECT conversation, person, title, '{}' WHERE person IS NOT NULL AND title IS NOT NULL ON CONFLICT DO NOTHING;
    INSERT INTO server.jobs (id, conversation_id, user_id, ticket, work)
    VALUES (job, conversation, person, ticket, work) ON CONFLICT DO NOTHING;
    PERFORM server.advance(conversation, job);
    RETURN 0;
END $$;

CREATE FUNCTION server.close(job text, conversation text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM server.hold(conversation);
    -- One that was resumed while its failure was being delivered stays open, and goes round again.
    UPDATE server.jobs SET closed = state <> 'queued' WHERE id = job;
    PERFORM server.advance(conversation);
END $$;
