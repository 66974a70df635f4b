ALTER TABLE office.events ADD COLUMN online boolean NOT NULL DEFAULT false;

-- An edit used to store an address as it was typed, which hid the meeting from that attendee.
UPDATE office.events SET attendees = lower(attendees::text)::text[], room = lower(room)
WHERE attendees::text <> lower(attendees::text) OR room <> lower(room);
