-- The ID of the conversation that a subagent's one works for.
ALTER TABLE conversations ADD COLUMN parent TEXT NOT NULL DEFAULT '';
