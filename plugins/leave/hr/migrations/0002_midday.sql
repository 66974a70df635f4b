ALTER TABLE hr.requests
    ADD COLUMN starts_midday boolean NOT NULL DEFAULT false,
    ADD COLUMN ends_midday boolean NOT NULL DEFAULT false;
