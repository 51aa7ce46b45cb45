--
-- PostgreSQL database dump
--

\restrict xpXDdqHA8pL0SECeTZuB0ZDNmJ0hhpXUULYkwnVxoEXxjHDEA5Q0nsTJ3POHZUQ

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
-- Name: ntag424_cards; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_cards (
    uid bigint NOT NULL,
    state text NOT NULL,
    generation bigint NOT NULL,
    key_version smallint,
    key_id bigint,
    label text,
    CONSTRAINT ntag424_cards_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'active'::text, 'revoked'::text, 'wiping'::text, 'wiped'::text])))
);


--
-- Name: ntag424_counters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_counters (
    uid bigint NOT NULL,
    key_id bigint NOT NULL,
    highest integer NOT NULL,
    seen bigint NOT NULL
)
WITH (fillfactor='50');


--
-- Name: ntag424_issues; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_issues (
    uid bigint NOT NULL,
    generation bigint NOT NULL,
    sealed_keys bytea,
    template text,
    source bytea
);


--
-- Name: ntag424_notes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_notes (
    name bytea NOT NULL,
    value bytea NOT NULL
);


--
-- Name: ntag424_schema; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ntag424_schema (
    version integer NOT NULL
);


--
-- Data for Name: ntag424_cards; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_cards (uid, state, generation, key_version, key_id, label) FROM stdin;
1346714003193260	pending	0	1	190130839810529900	Half done
1338813940250632	active	0	1	-7817226659478367013	First row
1192191146147086	active	0	1	8382608173560806690	\N
\.


--
-- Data for Name: ntag424_counters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_counters (uid, key_id, highest, seen) FROM stdin;
1338813940250632	-7817226659478367013	1	-1
1192191146147086	8382608173560806690	4	-1
\.


--
-- Data for Name: ntag424_issues; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_issues (uid, generation, sealed_keys, template, source) FROM stdin;
1338813940250632	0	\\x8dce103fccebf79e68ebef936a1e826f53784def22a08c2012d71d41575ada7bc16e0ff9bd2847b3c78d24da37db95f3ab54c92ebbc50e48c101a8c7a714e48c32ea17116ee28a901a01459c206d0fdaeaa99dd329ff4d63c559144a63311dabbb0f9ec645dae3f19d256ecb	https://example.com/one?picc_data={picc}&cmac={mac}	\\x3d9d53b953363012da4fa420d41a4cbaeede32ef1fa4e019980d83d44b35bec5
\.


--
-- Data for Name: ntag424_notes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_notes (name, value) FROM stdin;
\\x6f7074696f6e732004c8d449c63dac	\\x5079cff0b9297c86a8f9a67a98e2f1253ff841339b2957b7d3110db0d4e0aa0e8afd
\\x2718a60ff00d9c83ecb26b9f099a2bf461b58492af0fc7474e9f50f8d71a0f5a	\\x04c1a4e9543808
\\x697373756573	\\x063935d703b1d01f
\\x872785392f03e8a5173ded83b521c456f55a663348da6913a60ce9748a402b94	\\xafbb5860aca7b8e18b2e63f594259266ac28e6affcfd2e60556d5054e3a55e020b9bf45ae7443fd4e7e32f8923d05c3f731cedbe53704cdb2275010e8160897f023cde244af7e35aaa86de6d53a3668f4e24dd125259d520ddceffa8dd400bb43352b844bb0149009a491ee7987c203a5d997743d59de9785bb6b3f3f26d036d674eed400e7a539eb7cf8b68051eaf887519a4b8e0034d3498137b9255eabd036abdfdc210a07099f6b2a6724519020a3c91c40cd4f2a068c04022287e2ff3f0918ed995899ff64a5249eff14cc8c0722c80283989d4334a79e40697d4530b1fc273e400183e3eda3312aa330968c813eefcc403efcb198bb3ee168dc3e86cf49bfd2e9becea092443fcc6be57d531718959c0347732c14ec000880c60f68fd8ddbb528a7f5f062fb9b5499f0918ac3abb1fd7f464ab6d72f19e17688a33075ca9dde9b66cdbb1b14442f19881e416a09dcc6ed3ff9af575bbfa9de6335c43405c58e1223929abfd71f128c0bf4e91801ba52fd968c05df775f667ae38f62fdf60a74f7e743d4354e2db68ad5143207401a9c562316cdfba710cb631d310f7944f02b4336aae19dd4fe3b248050f705713a0f100a28c7563cce8e12588012e5c45cf74e3d229af78b97241551c23a57aa9328c2f8f45d8ec799c838497549bbfd1fa6c3463c8944656d257d765452e1ee5017b2abdd9a717ede89df9f28f9349907f940af17409d1e4f5605a53ee8f984ed5d8a96800cd79926d359d79c31265e5f7cf8fd4196a260a689646baa4dd6720a90d885d615323b1e18e5cd20076042ad0224e3b801725290cae3e33d89e83163673e303930b3b62b60c71061f55b560ca7fa38d28bd93c2f276c610ef197f6563f3da5bc960b6f3d8c5a8b01a1d7a454945a1dcdbf944fa565b7041c878d79023ea169ab2183c3fb67a8cb590e1c5507f3c0418b25a259febd0e91db1014aeeb30e11efb2427ccdcca5ef897ce409f3c16a8afc6606aea193c0fbd91a4667ca4e48725c2f371a6fb1bac51288a9c1d4679c33032eb4650a48ebdce9275965d1b252de7beef7d0c4231835bfbc85c1c9039bc6d4d2679a842794380d1da7dad839d72c24baa5455dbfa494150cab9ac3cbede3bd5d4e
\\x74a6ccb8b2292e9346d44363fbfe42b4fa0c4752d987415e6c73a412849217bd	\\x041ebdacf30608
\\x777269746520636865636b	\\x7175efe1b59491a1
\\x6f7074696f6e7320043c4aa1c53d0e	\\x9f3cd5873278f96ec5e94b1ebd69484670fdb779239a9e5262b55963a6653212f852
\\x6a6f62206b696c6c6564	\\xcb6b3b92b87f330cba34caf076c0dd17
\\x6a6f62206b696c6c656400	\\x46a629cb093b70b49e25946a70f6442537db208940beac7e66ece54d5b832f240068cc2736ae8d7e50968b4893d6aec0ec945c3a32a92477c9b5cc839675e3a40800000000000000030000000000000000000000000000000300000000000000000000000000000000000000000000000000000000000000000000000000000000313a2076616c6964202030343343344141314335334430452020636f756e74657220322020646174612035454332453730303030303030303030303030303030303030303030303030300a323a2076616c6964202030343343344141314335334430452020636f756e74657220332020646174612035454332453730303030303030303030303030303030303030303030303030300a333a2076616c6964202030343343344141314335334430452020636f756e74657220342020646174612035454332453730303030303030303030303030303030303030303030303030300a
\\x6a6f62206b696c6c656401	\\xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
\.


--
-- Data for Name: ntag424_schema; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ntag424_schema (version) FROM stdin;
1
\.


--
-- Name: ntag424_cards ntag424_cards_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_cards
    ADD CONSTRAINT ntag424_cards_pkey PRIMARY KEY (uid);


--
-- Name: ntag424_counters ntag424_counters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_counters
    ADD CONSTRAINT ntag424_counters_pkey PRIMARY KEY (uid, key_id);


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
-- Name: ntag424_notes ntag424_notes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ntag424_notes
    ADD CONSTRAINT ntag424_notes_pkey PRIMARY KEY (name);


--
-- PostgreSQL database dump complete
--

\unrestrict xpXDdqHA8pL0SECeTZuB0ZDNmJ0hhpXUULYkwnVxoEXxjHDEA5Q0nsTJ3POHZUQ

