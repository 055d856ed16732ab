-- A store of format 3 as Patchbay wrote it, dumped by sqlite3 .dump.
-- Its token, which opens nothing else: pbt_MQIKAMNHVIPFMJNRFTNLQAFNZJ
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE format (version INTEGER NOT NULL);
INSERT INTO format VALUES(1);
INSERT INTO format VALUES(2);
INSERT INTO format VALUES(3);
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
INSERT INTO calls VALUES(1,1799074157532112,'','cli','tools/call','f','f_lines','allowed','ok',52,125280,304,'','{"n":1,"text":"it''s 汉"}','{"n":"1","text":"it''s 汉"}');
INSERT INTO calls VALUES(2,1799074157750945,'','stdio','tools/call','f','f_destroy','not confirmed: it is a destructive call','unconfirmed',0,47750,0,'f_destroy was not run: it needs a person''s confirmation, because it is a destructive call. Have the user run `patchbay approve shlrb5bz` in a terminal within 15 minutes, then make the identical call again.','{"n":7}','');
INSERT INTO calls VALUES(3,1799074157739374,'','stdio','tools/call','f','f_lines','allowed','ok',1499,61669,1796,'','{"n":130}','');
CREATE TABLE server_log (
	id     INTEGER PRIMARY KEY,
	time   BIGINT NOT NULL,
	who    TEXT NOT NULL,
	server TEXT NOT NULL,
	line   TEXT NOT NULL
);
INSERT INTO server_log VALUES(1,1799074157597857,'','f','skipped on stdout: Ready to serve.');
INSERT INTO server_log VALUES(2,1799074157774107,'','f','skipped on stdout: Ready to serve.');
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
INSERT INTO pages VALUES('nsunho46tika',0,'',1322,1000,1799077757800568,1582,X'6c696e65203120e6b1890a6c696e65203220e6b1890a6c696e65203320e6b1890a6c696e65203420e6b1890a6c696e65203520e6b1890a6c696e65203620e6b1890a6c696e65203720e6b1890a6c696e65203820e6b1890a6c696e65203920e6b1890a6c696e6520313020e6b1890a6c696e6520313120e6b1890a6c696e6520313220e6b1890a6c696e6520313320e6b1890a6c696e6520313420e6b1890a6c696e6520313520e6b1890a6c696e6520313620e6b1890a6c696e6520313720e6b1890a6c696e6520313820e6b1890a6c696e6520313920e6b1890a6c696e6520323020e6b1890a6c696e6520323120e6b1890a6c696e6520323220e6b1890a6c696e6520323320e6b1890a6c696e6520323420e6b1890a6c696e6520323520e6b1890a6c696e6520323620e6b1890a6c696e6520323720e6b1890a6c696e6520323820e6b1890a6c696e6520323920e6b1890a6c696e6520333020e6b1890a6c696e6520333120e6b1890a6c696e6520333220e6b1890a6c696e6520333320e6b1890a6c696e6520333420e6b1890a6c696e6520333520e6b1890a6c696e6520333620e6b1890a6c696e6520333720e6b1890a6c696e6520333820e6b1890a6c696e6520333920e6b1890a6c696e6520343020e6b1890a6c696e6520343120e6b1890a6c696e6520343220e6b1890a6c696e6520343320e6b1890a6c696e6520343420e6b1890a6c696e6520343520e6b1890a6c696e6520343620e6b1890a6c696e6520343720e6b1890a6c696e6520343820e6b1890a6c696e6520343920e6b1890a6c696e6520353020e6b1890a6c696e6520353120e6b1890a6c696e6520353220e6b1890a6c696e6520353320e6b1890a6c696e6520353420e6b1890a6c696e6520353520e6b1890a6c696e6520353620e6b1890a6c696e6520353720e6b1890a6c696e6520353820e6b1890a6c696e6520353920e6b1890a6c696e6520363020e6b1890a6c696e6520363120e6b1890a6c696e6520363220e6b1890a6c696e6520363320e6b1890a6c696e6520363420e6b1890a6c696e6520363520e6b1890a6c696e6520363620e6b1890a6c696e6520363720e6b1890a6c696e6520363820e6b1890a6c696e6520363920e6b1890a6c696e6520373020e6b1890a6c696e6520373120e6b1890a6c696e6520373220e6b1890a6c696e6520373320e6b1890a6c696e6520373420e6b1890a6c696e6520373520e6b1890a6c696e6520373620e6b1890a6c696e6520373720e6b1890a6c696e6520373820e6b1890a6c696e6520373920e6b1890a6c696e6520383020e6b1890a6c696e6520383120e6b1890a6c696e6520383220e6b1890a6c696e6520383320e6b1890a6c696e6520383420e6b1890a6c696e6520383520e6b1890a6c696e6520383620e6b1890a6c696e6520383720e6b1890a6c696e6520383820e6b1890a6c696e6520383920e6b1890a6c696e6520393020e6b1890a6c696e6520393120e6b1890a6c696e6520393220e6b1890a6c696e6520393320e6b1890a6c696e6520393420e6b1890a6c696e6520393520e6b1890a6c696e6520393620e6b1890a6c696e6520393720e6b1890a6c696e6520393820e6b1890a6c696e6520393920e6b1890a6c696e652031303020e6b1890a6c696e652031303120e6b1890a6c696e652031303220e6b1890a6c696e652031303320e6b1890a6c696e652031303420e6b1890a6c696e652031303520e6b1890a6c696e652031303620e6b1890a6c696e652031303720e6b1890a6c696e652031303820e6b1890a6c696e652031303920e6b1890a6c696e652031313020e6b1890a6c696e652031313120e6b1890a6c696e652031313220e6b1890a6c696e652031313320e6b1890a6c696e652031313420e6b1890a6c696e652031313520e6b1890a6c696e652031313620e6b1890a6c696e652031313720e6b1890a6c696e652031313820e6b1890a6c696e652031313920e6b1890a6c696e652031323020e6b1890a6c696e652031323120e6b1890a6c696e652031323220e6b1890a6c696e652031323320e6b1890a6c696e652031323420e6b1890a6c696e652031323520e6b1890a6c696e652031323620e6b1890a6c696e652031323720e6b1890a6c696e652031323820e6b1890a6c696e652031323920e6b1890a6c696e652031333020e6b1890a');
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
INSERT INTO approvals VALUES('shlrb5bz','','8e7acead5415f94feddfdb6bcf205acb36710aacefa819a66f68441ca239374b','waiting',1799074157798488,1799075057798488,'f_destroy','it is a destructive call','{"n":7}');
CREATE TABLE pins (
	config   TEXT NOT NULL,
	server   TEXT NOT NULL,
	tool     TEXT NOT NULL,
	approved TEXT NOT NULL,
	latest   TEXT NOT NULL,
	time     BIGINT NOT NULL,
	PRIMARY KEY (config, server, tool)
);
INSERT INTO pins VALUES('config.toml','f','destroy','{"annotations":{"destructiveHint":true},"inputSchema":{"type":"object"}}','{"annotations":{"destructiveHint":true},"inputSchema":{"type":"object"}}',1799074157640626);
INSERT INTO pins VALUES('config.toml','f','lines','{"annotations":{"readOnlyHint":true},"description":"Returns lines.","inputSchema":{"type":"object"}}','{"annotations":{"readOnlyHint":true},"description":"Returns numbered lines.","inputSchema":{"type":"object"}}',1799074157784442);
CREATE TABLE conversations (
	id      TEXT PRIMARY KEY,
	who     TEXT NOT NULL,
	title   TEXT NOT NULL,
	started BIGINT NOT NULL,
	updated BIGINT NOT NULL,
	entries BIGINT NOT NULL
);
INSERT INTO conversations VALUES('ti42wikowf','','Remember the word 汉字.',1799074157868083,1799074157878141,2);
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
INSERT INTO conversation_entries VALUES('ti42wikowf',0,1799074157868083,0,'',0,0,0,'{"role":"user","text":"Remember the word 汉字."}','[]');
INSERT INTO conversation_entries VALUES('ti42wikowf',1,1799074157868091,8367,'m',0,0,0,'{"role":"assistant","text":"ok","native":{"author":"openai-chat m at http://127.0.0.1:18777/v1","items":[{"role":"assistant","content":"ok"}]}}','[]');
CREATE TABLE tokens (
	hash      TEXT PRIMARY KEY, -- SHA-256, in hex
	who       TEXT NOT NULL,
	member_of TEXT NOT NULL, -- groups, one on a line
	created   BIGINT NOT NULL,
	expires   BIGINT NOT NULL -- 0 for never
);
INSERT INTO tokens VALUES('ae53e7594a4c81699904cbbb4b825add5ff22fd253c4d146a4e81fd6f3775344','alice','support',1799074157958974,0);
CREATE INDEX calls_by_door ON calls (door, id);
CREATE INDEX calls_by_server ON calls (server, id);
CREATE INDEX calls_by_user ON calls (who, id) WHERE who <> '';
CREATE INDEX calls_by_tool ON calls (tool, id);
CREATE INDEX faults ON calls (id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_door ON calls (door, id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_server ON calls (server, id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_outcome ON calls (outcome, id) WHERE outcome <> 'ok';
CREATE INDEX faults_by_tool ON calls (tool, id) WHERE outcome <> 'ok';
CREATE INDEX server_log_by_server ON server_log (server, id);
CREATE INDEX pages_by_expiry ON pages (expires, size);
CREATE INDEX approvals_by_digest ON approvals (digest);
CREATE INDEX approvals_by_expiry ON approvals (expires);
CREATE INDEX conversations_by_time ON conversations (updated);
COMMIT;
