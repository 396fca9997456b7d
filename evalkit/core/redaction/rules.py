"""What private text looks like, on any machine."""

import re
from typing import NamedTuple

SECRET, HOST = "[redacted]", "private-host"
_SECRET_NAME = r"(?:api[-_]?key|(?:hf|access|auth)[-_]token|password|secret(?:[-_]access)?[-_]key|client[-_]secret)"
SECRET_KEY = re.compile(rf"(?:.*[-_])?{_SECRET_NAME}|authorization", re.IGNORECASE)
RANDOM = r"(?=[\w+/=-]{0,99}\d)(?=[\w+/=-]{0,99}[A-Za-z])[\w+/=-]{16,}"  # unlike a made-up password
_URL_END = r"(?=[:/\s\"'\\]|$)"
_PRIVATE_DOMAIN = r"(?:internal|corp|lan|intranet|home\.arpa|cluster\.local)(?![\w(-]|\.\w)"
_DOMAIN_HINTS = (".internal", ".corp", ".lan", ".intranet", ".home.arpa", ".cluster.local")
WORD_START = r"(?:(?<![\w-])|(?<=\\[nt]))"  # in JSON text, a line may end in the letter n


class Rule(NamedTuple):
    hints: tuple[str, ...]  # tried only if the text holds one, which keeps clean text cheap
    pattern: re.Pattern[str]
    replacement: str


def rule(hints: tuple[str, ...], pattern: str, replacement: str = SECRET) -> Rule:
    return Rule(hints, re.compile(pattern), replacement)


URL_CREDENTIALS = [
    rule(("://",), r"(?<=://)[^/\s\"'<>]{1,500}@", f"{SECRET}@"),
    rule(("://",), r"(?i)([?&](?:[\w-]*(?:key|token|signature|credential)|sig|password)=)[^&\s\"'\\]+", rf"\1{SECRET}"),
]
_EVERYWHERE = [
    *URL_CREDENTIALS,
    rule(("earer ", "Basic "), rf"\b([Bb]earer |Basic ){RANDOM}[\w.~+/=-]*", rf"\1{SECRET}"),
    rule(
        ("sk-", "hf_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "AKIA", "AIza", "xox", "eyJ"),
        rf"{WORD_START}(?:sk-[\w-]{{16,}}|hf_[A-Za-z0-9]{{20,}}|gh[pousr]_\w{{20,}}|github_pat_\w{{20,}}"
        r"|glpat-[\w-]{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})",
    ),
    rule(("PRIVATE KEY-",), r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w+/=\s]|\\n)*(?:-----END [A-Z ]*-----)?"),
    rule(
        ("key", "Key", "KEY", "token", "TOKEN", "assword", "PASSWORD", "secret", "SECRET"),
        rf"(?i)({_SECRET_NAME}(?:[\\\"']* ?[:=] ?[\\\"']*|</arg_key><arg_value>)){RANDOM}",
        rf"\1{SECRET}",
    ),
    # A name such as `os.internal` is more often code than a host.
    rule(_DOMAIN_HINTS, rf"(?:(?<=://)|(?<=@))(?:[a-z0-9-]+\.)+{_PRIVATE_DOMAIN}", HOST),
    rule(
        _DOMAIN_HINTS,
        rf"(?<![\w.-])(?!(?:com|org|net|io|java|jdk|sun|self|this)\.)"
        rf"(?:(?:[a-z0-9-]+\.){{2,}}|[a-z]*[0-9-][a-z0-9-]*\.){_PRIVATE_DOMAIN}",
        HOST,
    ),
]
IN_CONTENT = [*_EVERYWHERE, rule(("/home/", "/Users/"), rf"(?<!\.){WORD_START}(/(?:home|Users)/)[\w@-]+", r"\1user")]
IN_LOGS = [
    *_EVERYWHERE,
    rule(("earer ",), r"\b([Bb]earer )[\w.~+/=-]{12,}", rf"\1{SECRET}"),
    rule(("--api", "--hf"), r"(--(?:api[-_]key|hf[-_]token)[= ]'?)[^\s\"'\\-][^\s\"'\\]*", rf"\1{SECRET}"),
    rule(("api_key'", "hf_token'"), r"('(?:api_key|hf_token)': \[?')[^']+", rf"\1{SECRET}"),  # vLLM logs its arguments
    rule(("KEY=", "TOKEN=", "SECRET=", "PASSWORD="), r"(_(?:KEY|TOKEN|SECRET|PASSWORD)=)[^\s\"'\\$]+", rf"\1{SECRET}"),
    rule(("/home/", "/Users/"), rf"(?<!\.){WORD_START}/(?:home|Users)/[\w.@-]+", "~"),
    rule(_DOMAIN_HINTS, rf"(?<![\w.-])(?:[a-z0-9-]+\.)+{_PRIVATE_DOMAIN}", HOST),
    rule(("://",), rf"(?:(?<=://)|(?<=\]@))(?!localhost{_URL_END})[A-Za-z][\w-]*(?:\.local)?{_URL_END}", HOST),
    rule(
        ("10.", "172.", "192.168."),  # after `==` it is a package's version
        r"(?<![\w.-])(?<!==)(?:10\.\d{1,3}|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.\d{1,3}\.\d{1,3}(?!\w|\.\d)",
        HOST,
    ),
]
