-- The plans that wait for a proposal: a run's id to its task's. A revision takes over those of what it replaces.
ALTER TABLE conserje.proposals ADD COLUMN serves jsonb NOT NULL DEFAULT '{}';
