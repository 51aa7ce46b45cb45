#include "CDeskPage.h"

// #embed is C23, and clang offers it in earlier modes too.
#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char index_html[] = {
#embed "Page/index.html"
};
static const unsigned char desk_css[] = {
#embed "Page/desk.css"
};
static const unsigned char desk_js[] = {
#embed "Page/desk.js"
};
static const unsigned char dom_js[] = {
#embed "Page/dom.js"
};
static const unsigned char guests_js[] = {
#embed "Page/guests.js"
};
static const unsigned char panels_js[] = {
#embed "Page/panels.js"
};
static const unsigned char relay_js[] = {
#embed "Page/relay.js"
};
static const unsigned char server_js[] = {
#embed "Page/server.js"
};
static const unsigned char sound_js[] = {
#embed "Page/sound.js"
};

static const ntag_page_file files[] = {
    {"", "text/html", index_html, sizeof index_html},
    {"desk.css", "text/css", desk_css, sizeof desk_css},
    {"desk.js", "text/javascript", desk_js, sizeof desk_js},
    {"dom.js", "text/javascript", dom_js, sizeof dom_js},
    {"guests.js", "text/javascript", guests_js, sizeof guests_js},
    {"panels.js", "text/javascript", panels_js, sizeof panels_js},
    {"relay.js", "text/javascript", relay_js, sizeof relay_js},
    {"server.js", "text/javascript", server_js, sizeof server_js},
    {"sound.js", "text/javascript", sound_js, sizeof sound_js},
};

const size_t ntag_page_file_count = sizeof files / sizeof files[0];

ntag_page_file ntag_page_file_at(size_t index) { return files[index]; }
