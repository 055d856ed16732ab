CREATE TABLE tokens (
	hash      TEXT PRIMARY KEY, -- SHA-256, in hex
	who       TEXT NOT NULL,
	member_of TEXT NOT NULL, -- groups, one on a line
	created   BIGINT NOT NULL,
	expires   BIGINT NOT NULL -- 0 for never
);
