"""E-mail, web and IP addresses. Each finder looks from `start` to `end` of a half-width text."""

import ipaddress
import re
from collections.abc import Iterator

from latticener import lazy
from latticener.document import Span

_WRAP = r"(?: *+\n *+)?"
_LABEL = r"[A-Za-z0-9][A-Za-z0-9-]*+"
# With no scheme, www or @, only these tell a site from a file such as setup.py.
_COMMON = "(?:com|cn|net|org|gov|edu|io|info|hk|tw|jp|uk|tv)(?![A-Za-z0-9])"

_EMAIL = lazy.pattern(
    rf"(?<![\w%+-])(?<![\w%+-]\.)[\w%+-]++(?:\.[\w%+-]++)*+{_WRAP}@{_WRAP}"
    rf"{_LABEL}(?:{_WRAP}{_LABEL})?(?:\.{_LABEL})*\.(?:[A-Za-z]{{2,}}|{_WRAP}{_COMMON})",
    re.ASCII,
)

_PLAIN = r"[\w!#$%&*+./:=?@~-]"
_IN_PATH = rf"{_PLAIN}|\({_PLAIN}*+\)|[,;|](?!https?:|www\.)"
# The next line goes on with an address only where it looks like the rest of one.
_NEXT_LINE = r" *+\n *+(?!https?:|www\.)(?=[\w.%?&-]*+(?:[/=]|(?<=\.html)))(?=[\d/._-]*+[a-z])"
_URL = lazy.pattern(
    r"(?:(?i:(?:https?|s?ftp|wss?)://)(?:[\w.%:-]++@)?[\w-]++(?:\.[\w-]++)*+"
    rf"|(?<![\w@-])(?:(?i:www)(?:\.{_LABEL}){{2,}}+"
    rf"|(?<![\w-]\.)(?!asp\.net)(?:{_LABEL}\.)+{_COMMON}))"
    rf"(?::\d++)?(?:(?:[/?#]|\.?{_NEXT_LINE})(?:{_IN_PATH}|{_NEXT_LINE})*+)?",
    re.ASCII,
)

_IP = lazy.pattern(
    r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d|[A-Za-z])"
    r"|(?<![0-9A-Za-z])(?i:[0-9a-f]{4}(?::[0-9a-f]{0,4}){2,7})(?<![^:]:)(?![\w.]\w)",
    re.ASCII,
)
_SAYS_IP = lazy.pattern(
    r"(?i:(?<![a-z])(?:ip(?:v4)?|dns|ping|host|ssh)|[地位]址|服务器|伺服器|主[机機]|[网網][关關]|掩[码碼])"
    r"[^，。,版]{0,5}\Z"
)
_SAYS_VERSION = lazy.pattern(
    r"(?i:版本?[号號]?|[升更][级級新][至到]|第|(?<![a-z])v(?:er|ersion)?\.?|build)"
    r"[为為是至到:： ]*\Z"
)
_AFTER_VERSION = lazy.pattern(" ?(?:版|正式版|[条條节節])")
# Small numbers are those of a version or a section, but for private networks and public resolvers.
_LIKELY_IP = lazy.pattern(r"(?:10|[3-9]\d)\.|.*\d{3}|([189])(?:\.\1){3}|8\.8\.4\.4")
_SIGHT = 12


def emails(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _EMAIL.finditer(text, start, end):
        yield *found.span(), "EMAIL"


def urls(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _URL.finditer(text, start, end):
        yield found.start(), found.start() + len(found[0].rstrip(".,;:!?*|")), "URL"


def ips(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _IP.finditer(text, start, end):
        try:
            address = ipaddress.ip_address(found[0])
        except ValueError:
            continue
        before = text[max(0, found.start() - _SIGHT) : found.start()]
        if _SAYS_VERSION.search(before) or _AFTER_VERSION.match(text, found.end()):
            continue
        if address.version == 6 or _SAYS_IP.search(before) or _LIKELY_IP.match(found[0]):
            yield *found.span(), "IP"
