CREATE TABLE calls (
	id        INTEGER PRIMARY KEY,
	time      BIGINT NOT NULL,
	who       TEXT NOT NULL,
	door      TEXT NOT NULL,
	method    TEXT NOT NULL,
	server    TEXT NOT NULL,
	tool      TEXT NOT NULL,
	decision  TEXT NOT NULL,
	outcome   TEXT NOT NULL,
	size      BIGINT NOT NULL,
	duration  BIGINT NOT NULL,
	in_server BIGINT NOT NULL,
	error     TEXT NOT NULL,
	arguments TEXT NOT NULL,
	given     TEXT NOT NULL -- the arguments before repair, if they were repaired
);
-- Of indexes that fit a query equally well, SQLite takes the last. So the most selective stand last.
CREATE INDEX calls_by_door ON calls (door, id);
CREATE INDEX calls_by_server ON calls (server, id);
CREATE INDEX calls_by_user ON calls (who, id) WHERE who <> '';
CREATE INDEX calls_by_tool ON calls (tool, id);
CREATE INDEX faults ON calls (id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_door ON calls (door, id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_server ON calls (server, id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_outcome ON calls (outcome, id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_tool ON calls (tool, id) WHERE outcome <> 'ok';

CREATE TABLE server_log (
	id     INTEGER PRIMARY KEY,
	time   BIGINT NOT NULL,
	who    TEXT NOT NULL,
	server TEXT NOT NULL,
	line   TEXT NOT NULL
);
CREATE INDEX server_log_by_server ON server_log (server, id);

-- A paged result is stored in chunks, so that reading a page does not load it all.
CREATE TABLE pages (
	ref        TEXT NOT NULL,
	start      BIGINT NOT NULL,
	who        TEXT NOT NULL,
	total      BIGINT NOT NULL,
	page_chars BIGINT NOT NULL,
	expires    BIGINT NOT NULL,
	size       BIGINT NOT NULL,
	chunk      BLOB NOT NULL,
	PRIMARY KEY (ref, start)
);
CREATE INDEX pages_by_expiry ON pages (expires, size);

CREATE TABLE approvals (
	id        TEXT PRIMARY KEY,
	who       TEXT NOT NULL,
	digest    TEXT NOT NULL,
	state     TEXT NOT NULL,
	time      BIGINT NOT NULL,
	expires   BIGINT NOT NULL,
	tool      TEXT NOT NULL,
	reason    TEXT NOT NULL,
	arguments TEXT NOT NULL
);
CREATE INDEX approvals_by_digest ON approvals (digest);
CREATE INDEX approvals_by_expiry ON approvals (expires);

CREATE TABLE pins (
	config   TEXT NOT NULL,
	server   TEXT NOT NULL,
	tool     TEXT NOT NULL,
	approved TEXT NOT NULL,
	latest   TEXT NOT NULL,
	time     BIGINT NOT NULL,
	PRIMARY KEY (config, server, tool)
);
