-- What an employee is told, by language. Rows from before keep their one text.
ALTER TABLE conserje.proposals ADD COLUMN plain_problem jsonb NOT NULL DEFAULT '{}';
ALTER TABLE conserje.messages ADD COLUMN texts jsonb NOT NULL DEFAULT '{}', ADD COLUMN escalation_id text;

-- Whether the last word was the employee's.
ALTER TABLE conserje.escalations ADD COLUMN awaits_group boolean NOT NULL DEFAULT true;
UPDATE conserje.escalations SET awaits_group = state = 'open' AND replies = '[]';
