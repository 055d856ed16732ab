CREATE TABLE conversations (
	id      TEXT PRIMARY KEY,
	who     TEXT NOT NULL,
	title   TEXT NOT NULL,
	started BIGINT NOT NULL,
	updated BIGINT NOT NULL,
	entries BIGINT NOT NULL
);
CREATE INDEX conversations_by_time ON conversations (updated);

CREATE TABLE conversation_entries (
	conversation  TEXT NOT NULL,
	position      BIGINT NOT NULL,
	time          BIGINT NOT NULL,
	duration      BIGINT NOT NULL,
	name          TEXT NOT NULL, -- of the model or the tool
	input_tokens  BIGINT NOT NULL,
	cached_tokens BIGINT NOT NULL,
	output_tokens BIGINT NOT NULL,
	message       TEXT NOT NULL, -- JSON
	added_tools   TEXT NOT NULL, -- JSON
	PRIMARY KEY (conversation, position)
);
