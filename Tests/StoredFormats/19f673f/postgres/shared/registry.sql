--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: ntag424_card_options; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_card_options (
    uid bigint NOT NULL,
    sealed_options bytea NOT NULL
);


--
-- Name: ntag424_card_revision; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_card_revision (
    number bigint NOT NULL
);


--
-- Name: ntag424_cards; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_cards (
    uid bigint NOT NULL,
    state text NOT NULL,
    generation bigint NOT NULL,
    key_version bigint,
    mac_key_id bigint,
    label text,
    keyset text DEFAULT 'default'::text NOT NULL,
    sealed_tap_keys bytea,
    activates_on_tap bigint DEFAULT 0 NOT NULL,
    issued_at bigint,
    first_counter bigint,
    first_tap_at bigint,
    first_key_id bigint,
    CONSTRAINT ntag424_cards_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'active'::text, 'revoked'::text, 'wiping'::text, 'wiped'::text])))
);


--
-- Name: ntag424_claims; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_claims (
    source bytea NOT NULL,
    uid bigint,
    request text NOT NULL,
    station text,
    reserved_until bigint,
    CONSTRAINT ntag424_claims_request_check CHECK ((request = ANY (ARRAY['settled'::text, 'unanswered'::text, 'refused'::text])))
);


--
-- Name: ntag424_counters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_counters (
    uid bigint NOT NULL,
    mac_key_id bigint NOT NULL,
    highest bigint NOT NULL,
    seen bigint NOT NULL,
    taps bigint DEFAULT 0 NOT NULL,
    replays bigint DEFAULT 0 NOT NULL,
    last_tap_at bigint
)
WITH (fillfactor='50');


--
-- Name: ntag424_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_events (
    id bigint NOT NULL,
    "time" bigint NOT NULL,
    uid bigint NOT NULL,
    event text NOT NULL,
    generation bigint NOT NULL,
    label text,
    operator text NOT NULL,
    reader text,
    reason text
);


--
-- Name: ntag424_events_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.ntag424_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.ntag424_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: ntag424_former_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_former_keys (
    uid bigint NOT NULL,
    sealed_keys bytea NOT NULL
);


--
-- Name: ntag424_issues; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_issues (
    uid bigint NOT NULL,
    generation bigint NOT NULL,
    sealed_keys bytea,
    template text,
    source bytea,
    trial_key bytea
);


--
-- Name: ntag424_jobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_jobs (
    name text NOT NULL,
    identity bytea NOT NULL,
    stamp bytea NOT NULL,
    line bigint NOT NULL,
    output_size bigint NOT NULL,
    output_digest bytea,
    totals text NOT NULL,
    verdicts bytea NOT NULL
);


--
-- Name: ntag424_kept_answers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_kept_answers (
    name bytea NOT NULL,
    sealed_answer bytea NOT NULL,
    expires_at bigint NOT NULL
);


--
-- Name: ntag424_key_holders; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_key_holders (
    fingerprint bytea NOT NULL,
    uid bigint NOT NULL
);


--
-- Name: ntag424_keysets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_keysets (
    name text NOT NULL,
    is_retired integer DEFAULT 0 NOT NULL,
    check_value bytea,
    sealed_fingerprint_key bytea
);


--
-- Name: ntag424_profiles; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_profiles (
    mac_keys bytea NOT NULL,
    number bigint NOT NULL,
    settings bytea,
    template text
);


--
-- Name: ntag424_schema; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_schema (
    version integer NOT NULL
);


--
-- Name: ntag424_sealed_claims; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_sealed_claims (
    source bytea NOT NULL,
    sealed_claim bytea NOT NULL
);


--
-- Name: ntag424_service_replies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_service_replies (
    source bytea NOT NULL,
    number bigint NOT NULL,
    uid bigint,
    sealed_body bytea NOT NULL
);


--
-- Name: ntag424_trial_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_trial_keys (
    id bigint NOT NULL,
    name bytea NOT NULL,
    kind text NOT NULL,
    shape text,
    sealed_key bytea,
    CONSTRAINT ntag424_trial_keys_kind_check CHECK ((kind = ANY (ARRAY['derived'::text, 'stored'::text, 'unopened'::text])))
);


--
-- Name: ntag424_trial_keys_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.ntag424_trial_keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.ntag424_trial_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: ntag424_url_ids; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_url_ids (
    id bytea NOT NULL,
    uid bigint
);


--
-- Name: ntag424_write_checks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_write_checks (
    total bigint NOT NULL
);


--
-- Data for Name: ntag424_card_options; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_card_options (uid, sealed_options) FROM stdin;
\.


--
-- Data for Name: ntag424_card_revision; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_card_revision (number) FROM stdin;
4
\.


--
-- Data for Name: ntag424_cards; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_cards (uid, state, generation, key_version, mac_key_id, label, keyset, sealed_tap_keys, activates_on_tap, issued_at, first_counter, first_tap_at, first_key_id) FROM stdin;
1383826200292078	active	0	1	6871511206800350541	Of the first	default	\\xbf5e7609a46515cfbc8408f15cd21899869ce5b56e87df093543f792b3be0291f737825f4d147d9e92b6f7ef	0	1798719584478	\N	\N	\N
1195784236307312	active	0	1	5829875199863217545	Of the second	default	\\x7b26dc4f6080f2b4d2f1bb1eaf8af2149f103d9a0654a30ed87182d25a880d78d83461541d7411ad4b0ed984	0	1798719584857	\N	\N	\N
\.


--
-- Data for Name: ntag424_claims; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_claims (source, uid, request, station, reserved_until) FROM stdin;
\.


--
-- Data for Name: ntag424_counters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_counters (uid, mac_key_id, highest, seen, taps, replays, last_tap_at) FROM stdin;
1383826200292078	6871511206800350541	2	-1	1	0	1798719584620
1195784236307312	5829875199863217545	2	-1	1	0	1798719584994
\.


--
-- Data for Name: ntag424_events; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_events (id, "time", uid, event, generation, label, operator, reader, reason) FROM stdin;
1	1798719584480	1383826200292078	programmed	0	Of the first	tester	emulator:shared/first.json	\N
2	1798719584858	1195784236307312	programmed	0	Of the second	tester	emulator:shared/second.json	\N
\.


--
-- Data for Name: ntag424_former_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_former_keys (uid, sealed_keys) FROM stdin;
\.


--
-- Data for Name: ntag424_issues; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_issues (uid, generation, sealed_keys, template, source, trial_key) FROM stdin;
\.


--
-- Data for Name: ntag424_jobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_jobs (name, identity, stamp, line, output_size, output_digest, totals, verdicts) FROM stdin;
\.


--
-- Data for Name: ntag424_kept_answers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_kept_answers (name, sealed_answer, expires_at) FROM stdin;
\.


--
-- Data for Name: ntag424_key_holders; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_key_holders (fingerprint, uid) FROM stdin;
\.


--
-- Data for Name: ntag424_keysets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_keysets (name, is_retired, check_value, sealed_fingerprint_key) FROM stdin;
default	0	\N	\N
\.


--
-- Data for Name: ntag424_profiles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_profiles (mac_keys, number, settings, template) FROM stdin;
\\x320126969d25e1c720f0b204db53b875ece739376e841a2a3e2c9a930253ae40	0	\\xf315b2084380499ffc072d30ad5fb80d1e37170984cd6702d7e6b67fb38bdaac	lnurlw://first.example.com/ln?p={picc}&c={mac}
\\x959b3965113edbe4d4ffbfe0fdca657724b40d68e57fdc8ff65acd1f283f5cc2	0	\\xdc5d6f20ba3655123eb4517ea7925d6bc5df7dcad47176fdb63fcbfb014ca248	lnurlw://second.example.com/ln?p={picc}&c={mac}
\.


--
-- Data for Name: ntag424_schema; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_schema (version) FROM stdin;
2
\.


--
-- Data for Name: ntag424_sealed_claims; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_sealed_claims (source, sealed_claim) FROM stdin;
\.


--
-- Data for Name: ntag424_service_replies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_service_replies (source, number, uid, sealed_body) FROM stdin;
\.


--
-- Data for Name: ntag424_trial_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_trial_keys (id, name, kind, shape, sealed_key) FROM stdin;
\.


--
-- Data for Name: ntag424_url_ids; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_url_ids (id, uid) FROM stdin;
\.


--
-- Data for Name: ntag424_write_checks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_write_checks (total) FROM stdin;
2
\.


--
-- Name: ntag424_events_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.ntag424_events_id_seq', 2, true);


--
-- Name: ntag424_trial_keys_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.ntag424_trial_keys_id_seq', 1, false);


--
-- Name: ntag424_card_options ntag424_card_options_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_card_options
    ADD CONSTRAINT ntag424_card_options_pkey PRIMARY KEY (uid);


--
-- Name: ntag424_cards ntag424_cards_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_cards
    ADD CONSTRAINT ntag424_cards_pkey PRIMARY KEY (uid);


--
-- Name: ntag424_claims ntag424_claims_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_claims
    ADD CONSTRAINT ntag424_claims_pkey PRIMARY KEY (source);


--
-- Name: ntag424_counters ntag424_counters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_counters
    ADD CONSTRAINT ntag424_counters_pkey PRIMARY KEY (uid, mac_key_id);


--
-- Name: ntag424_events ntag424_events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_events
    ADD CONSTRAINT ntag424_events_pkey PRIMARY KEY (id);


--
-- Name: ntag424_former_keys ntag424_former_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_former_keys
    ADD CONSTRAINT ntag424_former_keys_pkey PRIMARY KEY (uid);


--
-- Name: ntag424_issues ntag424_issues_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_issues
    ADD CONSTRAINT ntag424_issues_pkey PRIMARY KEY (uid, generation);


--
-- Name: ntag424_issues ntag424_issues_source_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_issues
    ADD CONSTRAINT ntag424_issues_source_key UNIQUE (source);


--
-- Name: ntag424_jobs ntag424_jobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_jobs
    ADD CONSTRAINT ntag424_jobs_pkey PRIMARY KEY (name);


--
-- Name: ntag424_kept_answers ntag424_kept_answers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_kept_answers
    ADD CONSTRAINT ntag424_kept_answers_pkey PRIMARY KEY (name);


--
-- Name: ntag424_key_holders ntag424_key_holders_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_key_holders
    ADD CONSTRAINT ntag424_key_holders_pkey PRIMARY KEY (fingerprint);


--
-- Name: ntag424_keysets ntag424_keysets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_keysets
    ADD CONSTRAINT ntag424_keysets_pkey PRIMARY KEY (name);


--
-- Name: ntag424_profiles ntag424_profiles_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_profiles
    ADD CONSTRAINT ntag424_profiles_pkey PRIMARY KEY (mac_keys, number);


--
-- Name: ntag424_sealed_claims ntag424_sealed_claims_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_sealed_claims
    ADD CONSTRAINT ntag424_sealed_claims_pkey PRIMARY KEY (source);


--
-- Name: ntag424_service_replies ntag424_service_replies_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_service_replies
    ADD CONSTRAINT ntag424_service_replies_pkey PRIMARY KEY (source, number);


--
-- Name: ntag424_trial_keys ntag424_trial_keys_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_trial_keys
    ADD CONSTRAINT ntag424_trial_keys_name_key UNIQUE (name);


--
-- Name: ntag424_trial_keys ntag424_trial_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_trial_keys
    ADD CONSTRAINT ntag424_trial_keys_pkey PRIMARY KEY (id);


--
-- Name: ntag424_url_ids ntag424_url_ids_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_url_ids
    ADD CONSTRAINT ntag424_url_ids_pkey PRIMARY KEY (id);


--
-- Name: ntag424_cards_substr_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ntag424_cards_substr_idx ON public.ntag424_cards USING btree (substr(label, 1, 100)) WHERE (label IS NOT NULL);


--
-- Name: ntag424_events_substr_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ntag424_events_substr_idx ON public.ntag424_events USING btree (substr(label, 1, 100)) WHERE (label IS NOT NULL);


--
-- Name: ntag424_events_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ntag424_events_time_id_idx ON public.ntag424_events USING btree ("time", id);


--
-- Name: ntag424_events_uid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ntag424_events_uid_idx ON public.ntag424_events USING btree (uid);


--
-- Name: ntag424_issues_trial_key_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ntag424_issues_trial_key_idx ON public.ntag424_issues USING btree (trial_key) WHERE (trial_key IS NOT NULL);


--
-- Name: ntag424_kept_answers_expires_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ntag424_kept_answers_expires_at_idx ON public.ntag424_kept_answers USING btree (expires_at);


--
-- Name: ntag424_url_ids_uid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ntag424_url_ids_uid_idx ON public.ntag424_url_ids USING btree (uid) WHERE (uid IS NOT NULL);


--
-- PostgreSQL database dump complete
--


