-- A store of format 3 as Patchbay wrote it, dumped by pg_dump --no-owner --inserts.
-- Its token, which opens nothing else: pbt_Z4EW6LTWBHL4YVW3PBZWJ5S7JT
CREATE TABLE public.approvals (
    id text NOT NULL,
    who text NOT NULL,
    digest text NOT NULL,
    state text NOT NULL,
    "time" bigint NOT NULL,
    expires bigint NOT NULL,
    tool text NOT NULL,
    reason text NOT NULL,
    arguments text NOT NULL
);
CREATE TABLE public.calls (
    id bigint NOT NULL,
    "time" bigint NOT NULL,
    who text NOT NULL,
    door text NOT NULL,
    method text NOT NULL,
    server text NOT NULL,
    tool text NOT NULL,
    decision text NOT NULL,
    outcome text NOT NULL,
    size bigint NOT NULL,
    duration bigint NOT NULL,
    in_server bigint NOT NULL,
    error text NOT NULL,
    arguments text NOT NULL,
    given text NOT NULL
);
ALTER TABLE public.calls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.calls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.conversation_entries (
    conversation text NOT NULL,
    "position" bigint NOT NULL,
    "time" bigint NOT NULL,
    duration bigint NOT NULL,
    name text NOT NULL,
    input_tokens bigint NOT NULL,
    cached_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    message text NOT NULL,
    added_tools text NOT NULL
);
CREATE TABLE public.conversations (
    id text NOT NULL,
    who text NOT NULL,
    title text NOT NULL,
    started bigint NOT NULL,
    updated bigint NOT NULL,
    entries bigint NOT NULL
);
CREATE TABLE public.format (
    version integer NOT NULL
);
CREATE TABLE public.pages (
    ref text NOT NULL,
    start bigint NOT NULL,
    who text NOT NULL,
    total bigint NOT NULL,
    page_chars bigint NOT NULL,
    expires bigint NOT NULL,
    size bigint NOT NULL,
    chunk bytea NOT NULL
);
CREATE TABLE public.pins (
    config text NOT NULL,
    server text NOT NULL,
    tool text NOT NULL,
    approved text NOT NULL,
    latest text NOT NULL,
    "time" bigint NOT NULL
);
CREATE TABLE public.server_log (
    id bigint NOT NULL,
    "time" bigint NOT NULL,
    who text NOT NULL,
    server text NOT NULL,
    line text NOT NULL
);
ALTER TABLE public.server_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.server_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.tokens (
    hash text NOT NULL,
    who text NOT NULL,
    member_of text NOT NULL,
    created bigint NOT NULL,
    expires bigint NOT NULL
);
INSERT INTO public.approvals VALUES ('hnsu3ldk', '', '581375c021795eec1c6c1b772739a0e0f47f92b45ac1d437016357d7c38749ff', 'waiting', 1799074159126485, 1799075059126485, 'f_destroy', 'it is a destructive call', '{"n":7}');
INSERT INTO public.calls OVERRIDING SYSTEM VALUE VALUES (1, 1799074158913424, '', 'cli', 'tools/call', 'f', 'f_lines', 'allowed', 'ok', 52, 70951, 2276, '', '{"n":1,"text":"it''s 汉"}', '{"n":"1","text":"it''s 汉"}');
INSERT INTO public.calls OVERRIDING SYSTEM VALUE VALUES (2, 1799074159059812, '', 'stdio', 'tools/call', 'f', 'f_destroy', 'not confirmed: it is a destructive call', 'unconfirmed', 0, 74006, 0, 'f_destroy was not run: it needs a person''s confirmation, because it is a destructive call. Have the user run `patchbay approve hnsu3ldk` in a terminal within 15 minutes, then make the identical call again.', '{"n":7}', '');
INSERT INTO public.calls OVERRIDING SYSTEM VALUE VALUES (3, 1799074159056348, '', 'stdio', 'tools/call', 'f', 'f_lines', 'allowed', 'ok', 1499, 87564, 281, '', '{"n":130}', '');
INSERT INTO public.conversation_entries VALUES ('uk2g4rvlji', 0, 1799074159200887, 0, '', 0, 0, 0, '{"role":"user","text":"Remember the word 汉字."}', '[]');
INSERT INTO public.conversation_entries VALUES ('uk2g4rvlji', 1, 1799074159200894, 2181, 'm', 0, 0, 0, '{"role":"assistant","text":"ok","native":{"author":"openai-chat m at http://127.0.0.1:18777/v1","items":[{"role":"assistant","content":"ok"}]}}', '[]');
INSERT INTO public.conversations VALUES ('uk2g4rvlji', '', 'Remember the word 汉字.', 1799074159200887, 1799074159220718, 2);
INSERT INTO public.format VALUES (1);
INSERT INTO public.format VALUES (2);
INSERT INTO public.format VALUES (3);
INSERT INTO public.pages VALUES ('nsl4lqpzdgo6', 0, '', 1322, 1000, 1799077759121145, 1582, '\x6c696e65203120e6b1890a6c696e65203220e6b1890a6c696e65203320e6b1890a6c696e65203420e6b1890a6c696e65203520e6b1890a6c696e65203620e6b1890a6c696e65203720e6b1890a6c696e65203820e6b1890a6c696e65203920e6b1890a6c696e6520313020e6b1890a6c696e6520313120e6b1890a6c696e6520313220e6b1890a6c696e6520313320e6b1890a6c696e6520313420e6b1890a6c696e6520313520e6b1890a6c696e6520313620e6b1890a6c696e6520313720e6b1890a6c696e6520313820e6b1890a6c696e6520313920e6b1890a6c696e6520323020e6b1890a6c696e6520323120e6b1890a6c696e6520323220e6b1890a6c696e6520323320e6b1890a6c696e6520323420e6b1890a6c696e6520323520e6b1890a6c696e6520323620e6b1890a6c696e6520323720e6b1890a6c696e6520323820e6b1890a6c696e6520323920e6b1890a6c696e6520333020e6b1890a6c696e6520333120e6b1890a6c696e6520333220e6b1890a6c696e6520333320e6b1890a6c696e6520333420e6b1890a6c696e6520333520e6b1890a6c696e6520333620e6b1890a6c696e6520333720e6b1890a6c696e6520333820e6b1890a6c696e6520333920e6b1890a6c696e6520343020e6b1890a6c696e6520343120e6b1890a6c696e6520343220e6b1890a6c696e6520343320e6b1890a6c696e6520343420e6b1890a6c696e6520343520e6b1890a6c696e6520343620e6b1890a6c696e6520343720e6b1890a6c696e6520343820e6b1890a6c696e6520343920e6b1890a6c696e6520353020e6b1890a6c696e6520353120e6b1890a6c696e6520353220e6b1890a6c696e6520353320e6b1890a6c696e6520353420e6b1890a6c696e6520353520e6b1890a6c696e6520353620e6b1890a6c696e6520353720e6b1890a6c696e6520353820e6b1890a6c696e6520353920e6b1890a6c696e6520363020e6b1890a6c696e6520363120e6b1890a6c696e6520363220e6b1890a6c696e6520363320e6b1890a6c696e6520363420e6b1890a6c696e6520363520e6b1890a6c696e6520363620e6b1890a6c696e6520363720e6b1890a6c696e6520363820e6b1890a6c696e6520363920e6b1890a6c696e6520373020e6b1890a6c696e6520373120e6b1890a6c696e6520373220e6b1890a6c696e6520373320e6b1890a6c696e6520373420e6b1890a6c696e6520373520e6b1890a6c696e6520373620e6b1890a6c696e6520373720e6b1890a6c696e6520373820e6b1890a6c696e6520373920e6b1890a6c696e6520383020e6b1890a6c696e6520383120e6b1890a6c696e6520383220e6b1890a6c696e6520383320e6b1890a6c696e6520383420e6b1890a6c696e6520383520e6b1890a6c696e6520383620e6b1890a6c696e6520383720e6b1890a6c696e6520383820e6b1890a6c696e6520383920e6b1890a6c696e6520393020e6b1890a6c696e6520393120e6b1890a6c696e6520393220e6b1890a6c696e6520393320e6b1890a6c696e6520393420e6b1890a6c696e6520393520e6b1890a6c696e6520393620e6b1890a6c696e6520393720e6b1890a6c696e6520393820e6b1890a6c696e6520393920e6b1890a6c696e652031303020e6b1890a6c696e652031303120e6b1890a6c696e652031303220e6b1890a6c696e652031303320e6b1890a6c696e652031303420e6b1890a6c696e652031303520e6b1890a6c696e652031303620e6b1890a6c696e652031303720e6b1890a6c696e652031303820e6b1890a6c696e652031303920e6b1890a6c696e652031313020e6b1890a6c696e652031313120e6b1890a6c696e652031313220e6b1890a6c696e652031313320e6b1890a6c696e652031313420e6b1890a6c696e652031313520e6b1890a6c696e652031313620e6b1890a6c696e652031313720e6b1890a6c696e652031313820e6b1890a6c696e652031313920e6b1890a6c696e652031323020e6b1890a6c696e652031323120e6b1890a6c696e652031323220e6b1890a6c696e652031323320e6b1890a6c696e652031323420e6b1890a6c696e652031323520e6b1890a6c696e652031323620e6b1890a6c696e652031323720e6b1890a6c696e652031323820e6b1890a6c696e652031323920e6b1890a6c696e652031333020e6b1890a');
INSERT INTO public.pins VALUES ('', 'f', 'destroy', '{"annotations":{"destructiveHint":true},"inputSchema":{"type":"object"}}', '{"annotations":{"destructiveHint":true},"inputSchema":{"type":"object"}}', 1799074158976334);
INSERT INTO public.pins VALUES ('', 'f', 'lines', '{"annotations":{"readOnlyHint":true},"description":"Returns lines.","inputSchema":{"type":"object"}}', '{"annotations":{"readOnlyHint":true},"description":"Returns numbered lines.","inputSchema":{"type":"object"}}', 1799074159115875);
INSERT INTO public.server_log OVERRIDING SYSTEM VALUE VALUES (1, 1799074158941532, '', 'f', 'skipped on stdout: Ready to serve.');
INSERT INTO public.server_log OVERRIDING SYSTEM VALUE VALUES (2, 1799074159090309, '', 'f', 'skipped on stdout: Ready to serve.');
INSERT INTO public.tokens VALUES ('1170c4dcb2f8f7ad3d4617c87d3db48100814f7910042d97223d6fd408ca71f3', 'alice', 'support', 1799074159269707, 0);
SELECT pg_catalog.setval('public.calls_id_seq', 3, true);
SELECT pg_catalog.setval('public.server_log_id_seq', 2, true);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.conversation_entries
    ADD CONSTRAINT conversation_entries_pkey PRIMARY KEY (conversation, "position");
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pages
    ADD CONSTRAINT pages_pkey PRIMARY KEY (ref, start);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_pkey PRIMARY KEY (config, server, tool);
ALTER TABLE ONLY public.server_log
    ADD CONSTRAINT server_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);
CREATE INDEX approvals_by_digest ON public.approvals USING btree (digest);
CREATE INDEX approvals_by_expiry ON public.approvals USING btree (expires);
CREATE INDEX calls_by_door ON public.calls USING btree (door, id);
CREATE INDEX calls_by_server ON public.calls USING btree (server, id);
CREATE INDEX calls_by_tool ON public.calls USING btree (tool, id);
CREATE INDEX calls_by_user ON public.calls USING btree (who, id) WHERE (who <> ''::text);
CREATE INDEX conversations_by_time ON public.conversations USING btree (updated);
CREATE INDEX faults ON public.calls USING btree (id) WHERE (outcome <> 'ok'::text);
CREATE INDEX faults_by_door ON public.calls USING btree (door, id) WHERE (outcome <> 'ok'::text);
CREATE INDEX faults_by_outcome ON public.calls USING btree (outcome, id) WHERE (outcome <> 'ok'::text);
CREATE INDEX faults_by_server ON public.calls USING btree (server, id) WHERE (outcome <> 'ok'::text);
CREATE INDEX faults_by_tool ON public.calls USING btree (tool, id) WHERE (outcome <> 'ok'::text);
CREATE INDEX pages_by_expiry ON public.pages USING btree (expires, size);
CREATE INDEX server_log_by_server ON public.server_log USING btree (server, id);
