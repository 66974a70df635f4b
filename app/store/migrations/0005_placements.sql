-- Graph's basic profiles have no department. A zone that no import gave follows the employee's own device.
ALTER TABLE conserje.people
    ADD COLUMN department text NOT NULL DEFAULT '',
    ADD COLUMN zone_is_fixed boolean NOT NULL DEFAULT true;
UPDATE conserje.people SET zone_is_fixed = false WHERE timezone = 'UTC';
