"""What looks like a secret: a file by its name, and text by its form."""

import os
import re
from pathlib import Path

HIDDEN = "[secret]"
_NAMES = (
    r"(?i)(?:^|/)(?:\.env(?:[._-][^/]*)?|\.envrc|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?(?:\.bak)?"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.dockercfg|\.docker/config\.json"
    r"|\.aws/credentials|\.kube/config|kubeconfig"
    r"|\.?(?:secrets?|credentials|service[_-]?account|client_secret)(?:[._-][^/]*)?\.(?:json|ya?ml|toml|ini|txt))$"
    r"|\.(?:env|pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)$"
)
_TEMPLATES = r"(?i)[._-](?:example|sample|template|dist|defaults|schema)(?:\.\w+)?$"
# Formats that their issuers made recognisable.
_KEYS = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+[\w+/=](?:[\w+/=:,.\s]|\\[rn]|-(?!-))*"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\bgh[pousr]_[A-Za-z0-9]{30,}|\bgithub_pat_\w{30,}|\bglpat-[\w-]{20,}"
    r"|\bxox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{30,}"
    r"|\b[sr]k_live_[A-Za-z0-9]{10,}|\bsk-(?:ant|proj|svcacct|live)-[\w-]{16,}|\bsk-[A-Za-z0-9]{32,}"
    r"|\bAIza[\w-]{35}|\bnpm_[A-Za-z0-9]{36}|\bpypi-AgE[\w-]{40,}|\bhf_[A-Za-z0-9]{34}|\bSG\.[\w-]{22}\.[\w-]{43}"
    r"|\bATATT3[\w=-]{60,}|\bAGE-SECRET-KEY-1[A-Z0-9]{50,}"
)
_SECRET_WORD = r"(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|auth)[_-]?key)"
# A long value of letters and digits under a telling name, and the password in the address of another machine.
_LIKELY = (
    rf"""(?i){_SECRET_WORD}\w{{0,12}}["']?[ \t]*[:=][ \t]*["']?"""
    r"""((?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}[a-z])[\w+/-]{20,}=*)(?=["'\s,;]|$)""",
    r"://[\w.-]{1,64}:([\w!%^&*+=~.-]{8,200})@(?!localhost|127\.)[\w-]+\.[a-z]",
)
_PLACEHOLDER = r"(?i)test|example|dummy|fake|sample|change.?me|placeholder|xxx|your|secret|passw|token"
_SHORTEST_VALUE = 8


def has_secret_name(path: str) -> bool:
    return bool(re.search(_NAMES, path)) and not re.search(_TEMPLATES, path)


def keys_in(text: str) -> set[str]:
    """Private keys and tokens in a known format."""
    return {found.strip() for found in re.findall(_KEYS, text)}


def likely_secrets_in(text: str) -> set[str]:
    """Also values that only their setting gives away. Tests are full of these, and are not held to it."""
    guesses = {found for pattern in _LIKELY for found in re.findall(pattern, text)}
    return keys_in(text) | {guess for guess in guesses if not re.search(_PLACEHOLDER, guess)}


class Redactor:
    """Hides whatever looks like a secret, and the secrets that this machine is known to hold."""

    def __init__(self, root: Path) -> None:
        settings = list(os.environ.items())
        for file in filter(Path.is_file, root.glob(".env*")):
            if has_secret_name(file.name):
                settings += re.findall(r"(?m)(\w+)[ \t]*=[ \t]*[\"']?([^\s\"']+)", file.read_text("utf-8", "replace"))
        self._values = {value for name, value in settings if _is_secret_setting(name, value)}

    def __call__(self, text: str) -> str:
        for secret in sorted(self._values | likely_secrets_in(text), key=len, reverse=True):
            text = text.replace(secret, HIDDEN)
        return text


def _is_secret_setting(name: str, value: str) -> bool:
    # A plain word, such as the password `postgres`, would be blanked out of every sentence that has it.
    is_plain = len(value) < _SHORTEST_VALUE or (value.isalpha() and value.islower() and len(value) < 12)
    is_telling = re.search(rf"(?i){_SECRET_WORD}|_(?:key|pass|pwd|pat|dsn)$", name)
    return bool(is_telling) and not is_plain and not os.path.isabs(value)
