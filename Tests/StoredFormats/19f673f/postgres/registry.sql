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
16
\.


--
-- Data for Name: ntag424_cards; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_cards (uid, state, generation, key_version, mac_key_id, label, keyset, sealed_tap_keys, activates_on_tap, issued_at, first_counter, first_tap_at, first_key_id) FROM stdin;
1163384852681879	revoked	0	1	4441434547190048775	Revoked	second	\\x537582cd6dee22a69dfc3bd831eddaf74e46cad50528d786ad632ac93817c42f8185e6760f302edec4ced9d8	0	1798719580207	\N	\N	\N
1189644925840624	active	0	1	-1797585807372861557	LNbits	second	\\xa8cc640f58f3e96ec32ca585160f4bd3069388e3ab44e127696a8ee4964157bca5abbb0045c0e3024aea7f0df324b3338d1b8d1cedc32b66a2037f86	0	1798719579731	\N	\N	\N
1234864656209239	active	0	1	-7387701314281925242	Retired	default	\\xcef93f1f6ce343c0af9cca7b5a6012b7c0b38ebf3ae5fba753f290f2ba25fc5027eeafed626d4e5115cf0f3c	0	1798719579211	\N	\N	\N
1327688618312252	active	0	1	8800459594525150555	Gift	gifts	\\x6f3d429a43e9de7203085165b1ef0bfc080ee51308ed337582a885110dab85c1a4061052403dffdd81c96a1c	0	1798719579489	\N	\N	\N
1330001473053558	active	0	1	5048744858704145689	Current	second	\\x742782ad3fe2d3de1c6cea02cee5096c2ab0ccc3340bd6a2291c407bbfd63dca7f7a086a511f8c386285bef6	0	1798719579996	\N	\N	\N
1392897426513765	pending	1	2	-7579709592390898524	Torn	second	\\x72a14baf985111e6ca3fc4585e304e6cf7ed1654017833c2d9f2322eed9a7a1eb3d00c67411927b4ade4dc91	0	\N	\N	\N	\N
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
1189644925840624	-1797585807372861557	1	-1	0	0	\N
1163384852681879	4441434547190048775	2	-1	1	0	1798719580824
1234864656209239	-7387701314281925242	2	-1	1	0	1798719580824
1327688618312252	8800459594525150555	2	-1	1	0	1798719580824
1330001473053558	5048744858704145689	3	-1	2	0	1798719580824
1392897426513765	8368983974641819081	3	-1	1	0	1798719580824
\.


--
-- Data for Name: ntag424_events; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_events (id, "time", uid, event, generation, label, operator, reader, reason) FROM stdin;
1	1798719579215	1234864656209239	programmed	0	Retired	tester	emulator:retired.json	\N
2	1798719579354	1392897426513765	programmed	0	Torn	tester	emulator:torn.json	\N
3	1798719579494	1327688618312252	programmed	0	Gift	tester	emulator:gift.json	\N
4	1798719579742	1189644925840624	programmed	0	LNbits	tester	emulator:lnbits.json	\N
5	1798719579997	1330001473053558	programmed	0	Current	tester	emulator:current.json	\N
6	1798719580208	1163384852681879	programmed	0	Revoked	tester	emulator:revoked.json	\N
7	1798719580908	1163384852681879	revoked	0	Revoked	tester	\N	lost
8	1798719583946	1163384852681879	keys_released	0	Revoked	tester	\N	export
9	1798719583946	1189644925840624	keys_released	0	LNbits	tester	\N	export
10	1798719583946	1234864656209239	keys_released	0	Retired	tester	\N	export
11	1798719583946	1327688618312252	keys_released	0	Gift	tester	\N	export
12	1798719583946	1330001473053558	keys_released	0	Current	tester	\N	export
13	1798719583946	1392897426513765	keys_released	1	Torn	tester	\N	export
\.


--
-- Data for Name: ntag424_former_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_former_keys (uid, sealed_keys) FROM stdin;
1392897426513765	\\x01010101018e54d4a7fd31aa31fc70efe92f3b9232dd25b1e1c9734a8d5a1fbbafd86c885912aaf1b27174481770d1a33a8022f5177a83c4c800b2a1226a073c15f5e02a6fb4609b8e6b7d3a161ca88f27017b2ad7c245cccd3f9af0683ecd9e80b57035eaec50bef30b2d47dd3c9eaee3
\.


--
-- Data for Name: ntag424_issues; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_issues (uid, generation, sealed_keys, template, source, trial_key) FROM stdin;
1189644925840624	0	\\x6a7703b864e4739633b9426eb5536b72dc47ee1ccb53b889886922f20ca8bc7469edaef14b02ecca39523f068c88593f97e72fc1cfddac836d5a87adbbf7163b1d45b1f42278c16a7a7c86947b8e77d0971b955cb8439ecc8d6295b5932829879ef0a1b70fb9cd39f8edbb31	lnurlw://127.0.0.1:18425/boltcards/api/v1/scan/a783c5b27cc652261d47c3?p={picc}&c={mac}	\N	\N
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
\\x03321993a658035cb23ada9ad2bb0dc35aa0f77365d7b9ce2ec877a3d8e98986	1189644925840624
\.


--
-- Data for Name: ntag424_keysets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_keysets (name, is_retired, check_value, sealed_fingerprint_key) FROM stdin;
gifts	0	\\x159551a4c991e542	\\xb8d6a152a13d35a06aaedc426b1456b3f0d71b55da4aa60a8020a65a4c5d7c6436f31ec3f5c75b58a395f3a7a7b5225dc92eee102d242e0fa2747647
second	0	\\xc4dc8987f727137f	\\x30ab28227e5fdde06460db113be48c2cf428e4fd9cd42d8eeefa49378e4a8966fc5a5934266201971a7952c0b417ac76289ac9b7d9c0fbfaba88f5f6
default	1	\N	\N
\.


--
-- Data for Name: ntag424_profiles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_profiles (mac_keys, number, settings, template) FROM stdin;
\\x2a52dee68d34d7e83b7625f8dbad9a83732868e1ff1b3a7daff003671d9bb721	0	\\x4d7872172d54563e538b585e22426df89196b907858d7f1309c61c81a175aea4	lnurlw://card.example.com/ln?p={picc}&c={mac}
\\x2cb085c6ec7faa19bad4aa7eb7374f33dd43250d6e8535ce2cd73b431a490de1	0	\\xc3fa42b59075e7f39dbaab9124e3cf1573db3712e534c6c0ffd63ac3c8a8d887	https://gift.example.com/t?picc_data={picc}&cmac={mac}
\\xcf38097a0ad431d3e3aa12da41ac577b0defe30cf0e23b69b82c599b4b4a124b	0	\\x174bef087445051eb5bab37605242c1bc315e0fcae6a72a431f983170ebf67a7	lnurlw://card.example.com/ln?p={picc}&c={mac}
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
\\x41373833433542323743433635323236314434374333	1189644925840624
\.


--
-- Data for Name: ntag424_write_checks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_write_checks (total) FROM stdin;
7
\.


--
-- Name: ntag424_events_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.ntag424_events_id_seq', 13, true);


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


