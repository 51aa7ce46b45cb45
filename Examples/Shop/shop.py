"""A shop's page behind `ntag424 serve --redirect`, which docs/shop.md explains.

Usage: REDIRECT_KEY=HEX python3 shop.py products.csv PORT
"""

import csv
import html
import os
import sys
from http.cookies import SimpleCookie
from urllib.parse import parse_qs
from wsgiref.simple_server import make_server
from wsgiref.types import StartResponse, WSGIEnvironment

import jwt

# For this long, the browser that made a tap may reload its result. Any other has only the token's own 60 seconds.
RELOAD_SECONDS: int = 3600
CLOCK_SKEW_SECONDS: int = 5
TAP_AGAIN: str = "This link is not from a new tap. Hold your phone to the tag to check the product."

KEY: bytes = bytes.fromhex(os.environ["REDIRECT_KEY"])
with open(sys.argv[1], encoding="utf-8-sig", newline="") as sheet:
    PRODUCTS: dict[str, str] = {row["uid"].upper(): row["product"] for row in csv.DictReader(sheet)}


def judge(token: str, is_reload: bool) -> tuple[str, bool]:
    """Returns what to tell the customer, and whether that is the result of a genuine tap."""
    try:
        tap = jwt.decode(token, KEY, algorithms=["HS256"], leeway=RELOAD_SECONDS if is_reload else CLOCK_SKEW_SECONDS)
    except jwt.InvalidTokenError:
        return TAP_AGAIN, False
    # A used URL comes from the browser's history as often as from a copied tag, so it proves nothing either way.
    if tap["status"] == "replayed":
        return TAP_AGAIN, False
    if tap["status"] not in ("valid", "tampered"):
        return "We cannot confirm that this product is ours.", False
    product = PRODUCTS.get(tap["uid"], "This product")
    seal = ", and its seal has been opened" if tap["status"] == "tampered" else ""
    return f"{product} is genuine{seal}.", True


def application(request: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    token = parse_qs(request.get("QUERY_STRING", "")).get("tap", [""])[0]
    # The cookie vouches for one token alone, so a copied tag cannot borrow the result of an earlier, genuine tap.
    shown = SimpleCookie(request.get("HTTP_COOKIE", "")).get("shown")
    message, is_genuine = judge(token, is_reload=shown is not None and shown.value == token)
    headers = [("Content-Type", "text/html; charset=utf-8"), ("Cache-Control", "no-store")]
    if is_genuine:
        headers.append(("Set-Cookie", f"shown={token}; Max-Age={RELOAD_SECONDS}; HttpOnly; SameSite=Lax"))
    start_response("200 OK", headers)
    return [f"<!doctype html><title>Product check</title>\n<h1>{html.escape(message)}</h1>\n".encode()]


if __name__ == "__main__":
    make_server("127.0.0.1", int(sys.argv[2]), application).serve_forever()
